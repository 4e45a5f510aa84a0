//! `mnemo model`, as far as it goes without the real files.

use serde_json::json;

use super::{Conversation, model_findings, named, shop_with};
use crate::support::shop::Shop;

#[test]
fn without_a_model_status_and_remove_say_so_and_write_nothing() {
    let shop = Shop::new();
    let before = shop.0.whole_tree();
    for command in ["model", "model status", "model remove"] {
        shop.run(command).ok().says("No model is installed").says("91 MB");
    }
    assert_eq!(shop.run("model status --json").ok().json()["state"], "absent");
    assert_eq!(shop.0.whole_tree(), before);
    assert_eq!(model_findings(&shop), ["model.none"]);
}

#[test]
fn a_folder_with_other_files_is_refused_and_nothing_is_kept() {
    let shop = Shop::new();
    let install = || shop.run("model install --from ../files").exits(1);
    install().says("cannot read").says("vocab.txt").says("name a folder with model.safetensors");
    for (bytes, cause) in [(9, "it has 9 bytes in place of 231508"), (231_508, "checksum is wrong")]
    {
        shop.0.write("files/vocab.txt", "x".repeat(bytes));
        install().says("refused").says(cause);
    }
    assert!(!shop.0.whole_tree().keys().any(|path| path.contains("mnemo/model")));
}

#[test]
fn a_damaged_model_leaves_the_words_and_is_reported() {
    let (shop, conversations) = shop_with(1, [json!({ "title": "Webhooks arrive twice" })]);
    shop.0.write(shop.0.data_dir().join("model/vocab.txt"), "junk");

    let recalled = Conversation::resume(&shop, &conversations[0]).ask("webhooks arrive twice");
    assert_eq!((named(&recalled), shop.found("webhooks")), (vec![1], vec![1]));
    assert_eq!(shop.save("Another", "text", ""), 2);
    shop.run("model status").exits(1).says("damaged").says("run `mnemo model install`");
    assert_eq!(model_findings(&shop), ["model.damaged"]);
    shop.run("model remove").ok().says("Removed");
    assert_eq!(model_findings(&shop), ["model.none"]);
}
