//! `mnemo model install` against a mirror on this machine. Its files have the right size only.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use crate::support::shop::Shop;

const BYTES: usize = 231_508;
const WHOLE: Answer = (200, BYTES, BYTES);
const MISSING: Answer = (404, 0, 0);

/// A status, the bytes that it promises, and those that it sends.
type Answer = (u16, usize, usize);

/// Its address, and the head of each request, in lower case.
fn mirror(answers: &[Answer]) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://me:hunter2@{}/", listener.local_addr().unwrap());
    let (answers, (note, heads)) = (answers.to_vec(), mpsc::channel());
    std::thread::spawn(move || {
        for (status, promised, sent) in answers {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            note.send(head.join("\n").to_lowercase()).unwrap();
            let head = format!(
                "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {promised}\r\n\r\n"
            );
            stream.write_all((head + &"x".repeat(sent)).as_bytes()).unwrap();
        }
    });
    (address, heads)
}

#[track_caller]
fn install(shop: &Shop, answers: &[Answer], cause: &str) -> Vec<String> {
    let (address, heads) = mirror(answers);
    let output = shop.run("model install").env("HF_ENDPOINT", address).exits(1);
    assert!(!output.says(cause).says("--from").stderr.contains("hunter2"));
    heads.try_iter().collect()
}

#[test]
fn a_mirror_is_asked_for_the_commit_then_for_main_and_is_not_believed() {
    let shop = Shop::new();
    for (answer, cause) in [(MISSING, "404"), (WHOLE, "checksum is wrong")] {
        let heads = install(&shop, &[MISSING, answer], cause);
        assert!(heads[0].contains("/sentence-transformers/all-minilm-l6-v2/resolve/1110a243"));
        assert!(heads[1].contains("/resolve/main/vocab.txt"));
        assert!(!shop.0.whole_tree().keys().any(|path| path.contains("mnemo/model")));
    }
}

#[test]
fn a_download_goes_on_where_it_broke_off_whether_or_not_the_mirror_takes_a_range() {
    for rest in [(206, BYTES - 1000, BYTES - 1000), WHOLE] {
        // The checksum is looked at only once the size is right.
        let heads =
            install(&Shop::new(), &[(503, 0, 0), (200, BYTES, 1000), rest], "checksum is wrong");
        assert!(heads[2].contains("range: bytes=1000-"), "{heads:?}");
    }
}

#[test]
fn the_next_run_uses_what_came_and_starts_over_if_that_was_wrong() {
    let shop = Shop::new();
    install(&shop, &[(200, BYTES, 1000), (400, 0, 0)], "cannot read");
    shop.run("model status").ok().says("No model is installed");

    let heads = install(&shop, &[(206, BYTES - 1000, BYTES - 1000), WHOLE], "checksum is wrong");
    assert!(heads[0].contains("bytes=1000-") && heads[1].contains("bytes=0-"), "{heads:?}");
}

#[test]
fn the_schemes_proxy_goes_before_that_for_all_and_spares_what_is_exempt() {
    for is_exempt in [false, true] {
        let [(hub, at_hub), (own, at_own), (all, at_all)] =
            [(); 3].map(|()| mirror(&[(400, 0, 0); 4]));
        let shop = Shop::new();
        let run = shop.run("model install").env("HF_ENDPOINT", hub);
        let run = run.env("HTTP_PROXY", own).env("ALL_PROXY", all);
        run.env("NO_PROXY", if is_exempt { "localhost, 127.0.0.1" } else { "" }).exits(1);
        let asked = [at_hub, at_own, at_all].map(|heads| heads.try_recv().is_ok());
        assert_eq!(asked, [is_exempt, !is_exempt, false]);
    }
}
