//! The MCP server, spoken to over its standard input and output.

mod calling;
mod temporary;
mod trouble;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::mangle::{Mangler, rounds};
use crate::support::sandbox::Run;
use crate::support::shop::Shop;

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    roots: Option<Value>,
    greeting: Value,
}

impl Client {
    fn spawn(mut run: Run) -> Client {
        let mut server = run.command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        Client { server, replies, roots: None, greeting: Value::Null }
    }

    pub fn start(run: Run) -> Client {
        Client::with_roots(run, None)
    }

    fn with_roots(run: Run, roots: Option<Value>) -> Client {
        let mut client = Client::spawn(run);
        let capabilities = if roots.is_some() { json!({"roots": {}}) } else { json!({}) };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities,
            "clientInfo": {"name": "tester", "version": "1"}});
        client.roots = roots;
        client.greeting = client.ask("initialize", hello)["result"].take();
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": "q", "method": method, "params": params}));
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] == "roots/list" {
                self.send(
                    json!({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": self.roots}}),
                );
            } else if message["id"] == "q" {
                return message;
            }
        }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = reply["result"]["content"][0]["text"].as_str().map(String::from);
        let text = text.ok_or_else(|| reply["error"].to_string())?;
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// The id of the project that a call with these arguments reaches.
    fn project(&mut self, arguments: Value) -> Option<String> {
        let answer: Value = self.call("mem_current_project", arguments).ok()?.parse().unwrap();
        answer["project"].as_str().map(String::from)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn the_tool_list_is_small_and_flat() {
    let shop = Shop::new();
    let mut client = Client::start(shop.run("mcp --tools=agent").at(""));
    assert!(client.greeting["instructions"].as_str().unwrap().len() <= 250);
    let tools = client.tools();
    assert!(json!(tools).to_string().len() < 5000);
    insta::assert_snapshot!(tools.iter().map(|tool| format!("{tool}\n")).collect::<String>());

    assert!(client.call("mem_delete", json!({"id": 1})).unwrap_err().contains("no tool"));
    for flag in ["admin", "all"] {
        let tools = Client::start(shop.run(&format!("mcp --tools={flag}"))).tools();
        assert_eq!(tools.len(), 9);
        assert!(tools.iter().all(|tool| tool["inputSchema"]["properties"]["path"].is_null()));
    }
}

#[test]
fn the_server_instructs_only_a_model_that_no_hook_does() {
    let shop = Shop::new();
    for (agent, instructs) in [("claudecode", false), ("opencode", false), ("crush", true)] {
        let client = Client::start(shop.run(&format!("mcp --agent {agent}")));
        assert_eq!(client.greeting["instructions"].is_string(), instructs, "{agent}");
    }
}

#[test]
fn an_agent_uses_every_tool() {
    let shop = Shop::new();
    let mut client = Client::start(shop.run("mcp --tools=all"));
    let mut transcript = String::new();
    for (tool, arguments) in [
        (
            "mem_save",
            json!({"title": "Pool", "content": "Size 16", "type": "config", "tags": "db, perf", "topic_key": "db/pool", "wait_for_previous": true}),
        ),
        (
            "mem_save",
            json!({"title": "Cache", "content": "Redis", "tags": ["infra"], "type": null}),
        ),
        ("mem_update", json!({"id": "#1", "content": "Size 32", "title": ""})),
        ("mem_session_summary", json!({"content": "Half way"})),
        ("mem_session_summary", json!({"content": "Raised the pool size"})),
        ("mem_search", json!({"query": "what is the pool size?", "limit": 5.0})),
        ("mem_search", json!({"tags": "infra"})),
        ("mem_search", json!({"query": "pool", "history": true})),
        ("mem_get_observation", json!({"id": 1})),
        ("mem_get_observation", json!({"id": 3})),
        ("mem_delete", json!({"id": 2, "hard_delete": true})),
        ("mem_context", json!({})),
        ("mem_current_project", json!({})),
        ("mem_stats", json!({})),
        ("mem_save", json!({"title": "No content"})),
        ("mem_update", json!({"id": [1], "title": "x"})),
    ] {
        let answer = client.call(tool, arguments).unwrap_or_else(|error| format!("error: {error}"));
        transcript += &format!("> {tool}\n{answer}\n");
    }
    insta::assert_snapshot!(shop.0.redact(&transcript));
    assert!(!shop.on_disk("Redis"));
}

#[test]
fn provenance_comes_from_the_flag_the_variables_or_the_client() {
    let shop = Shop::new();
    let variables = shop.run("mcp").env("MNEMO_AGENT", "a").env("MNEMO_MCP_CLIENT", "c");
    let cases = [
        (variables.env("MNEMO_MCP_TRANSPORT", "t"), ["a", "mcp", "c", "t"]),
        (shop.run("mcp --agent b").env("MNEMO_AGENT", "a"), ["b", "mcp", "b", "stdio"]),
        (shop.run("mcp"), ["tester", "mcp", "tester", "stdio"]),
    ];
    for (id, (run, expected)) in (1..).zip(cases) {
        Client::start(run).call("mem_save", json!({"title": "t", "content": id})).unwrap();
        let memory = shop.show(id);
        assert_eq!(
            ["agent", "source", "mcp_client", "mcp_transport"].map(|key| &memory[key]),
            expected
        );
    }
}

#[test]
fn an_agent_cannot_reach_other_projects_nor_change_what_is_the_users() {
    let shop = Shop::new();
    let other = shop.0.project("other");
    shop.run("save Theirs hidden").at("other").ok();
    shop.save("Mine", "everywhere", "--personal");
    shop.save("Rule", "fixed", "--pin --topic rule");
    shop.save("Loose", "free", "");
    let before = shop.run("export").ok().stdout;
    let mut client = Client::start(shop.run("mcp --tools=all"));
    for (tool, arguments, reason) in [
        (
            "mem_get_observation",
            json!({"id": 1, "project": "other", "path": other}),
            "no memory #1",
        ),
        ("mem_update", json!({"id": 1, "title": "x"}), "no memory #1"),
        ("mem_delete", json!({"id": 1}), "no memory #1"),
        ("mem_save", json!({"title": "x", "content": "x", "scope": "personal"}), "only the user"),
        ("mem_update", json!({"id": 2, "title": "x"}), "only the user"),
        ("mem_update", json!({"id": 4, "scope": "personal"}), "only the user"),
        ("mem_delete", json!({"id": 2}), "only the user"),
        ("mem_update", json!({"id": 3, "title": "x"}), "is pinned"),
        ("mem_delete", json!({"id": 3, "hard_delete": true}), "is pinned"),
        ("mem_save", json!({"title": "x", "content": "x", "topic_key": "rule"}), "is pinned"),
        ("mem_update", json!({"id": 4, "topic_key": "rule"}), "is pinned"),
    ] {
        let error = client.call(tool, arguments).unwrap_err();
        assert!(error.contains(reason), "{tool}: {error}");
    }
    client.call("mem_save", json!({"title": "Rule", "content": "fixed", "tags": "new"})).unwrap();
    let found =
        client.call("mem_search", json!({"query": "hidden", "project": "other", "path": other}));
    assert_eq!(found.unwrap(), "Nothing matches.");
    assert_eq!(shop.run("export").ok().stdout, before);
}

#[test]
fn without_a_marker_or_a_data_folder_the_server_is_idle() {
    let shop = Shop::new();
    let plain = shop.0.repo("plain");
    shop.0.repo(".agent/worktrees/plain");
    let before = shop.0.whole_tree();
    for run in [
        shop.run("mcp").at("plain"),
        shop.run("mcp").at(".agent/worktrees/plain"),
        shop.run("mcp").at("").env("MNEMO_WORKSPACE", &plain),
        shop.run("mcp --data-dir missing"),
    ] {
        let mut client = Client::start(run);
        assert!(client.greeting["instructions"].is_null() && client.tools().is_empty());
        let arguments = json!({"title": "x", "content": "x", "path": shop.0.path("shop")});
        assert!(client.call("mem_save", arguments).unwrap_err().contains("mnemo init"));
    }
    assert_eq!(shop.0.whole_tree(), before);
}

#[test]
fn the_project_is_found_and_never_guessed() {
    let shop = Shop::new();
    let show = |path: std::path::PathBuf| path.display().to_string();
    let [here, other, plain] =
        [shop.0.path("shop"), shop.0.project("other"), shop.0.repo("plain")].map(show);
    for file in
        [".app/bin/file", "AppData/App/file", "../unpacked/resources/app.asar", "../loose/file"]
    {
        shop.0.write(file, "");
    }
    let hidden = show(shop.0.path(".app"));
    shop.0.write("shop/src/file", "");
    let (none, mixed, both) = (String::new(), format!("{plain},{here}"), format!("{here},{other}"));
    let (literal, listed) = ("${workspaceFolder}".to_owned(), json!([here]).to_string());
    // The folder, the two variables, and the project without and with `path` naming `other`.
    for (folder, named, list, expected) in [
        ("shop/src", &none, &none, [Some("shop"); 2]),
        ("shop", &literal, &other, [Some("shop"); 2]),
        ("", &here, &none, [Some("shop"); 2]),
        ("", &literal, &mixed, [Some("shop"); 2]),
        ("", &plain, &mixed, [Some("shop"); 2]),
        ("", &none, &listed, [Some("shop"); 2]),
        ("", &none, &plain, [None; 2]),
        ("", &none, &both, [None, Some("other")]),
        ("", &literal, &none, [None, Some("other")]),
        ("/", &none, &none, [None, Some("other")]),
        (".app/bin", &none, &none, [None, Some("other")]),
        ("AppData/App", &none, &none, [None, Some("other")]),
        #[cfg(unix)]
        ("/usr/share", &none, &none, [None, Some("other")]),
        ("../unpacked", &none, &none, [None, Some("other")]),
        ("../loose", &none, &none, [None; 2]),
        ("", &hidden, &none, [None; 2]),
    ] {
        let run = shop.run("mcp").at(folder).env("MNEMO_WORKSPACE", named);
        let mut client = Client::start(run.env("WORKSPACE_FOLDER_PATHS", list));
        let found =
            [json!({"path": "shop"}), json!({"path": other})].map(|path| client.project(path));
        assert_eq!(found.each_ref().map(Option::as_deref), expected, "{folder} {named} {list}");
    }
    for (roots, expected) in
        [(vec![&here], Some("shop")), (vec![&plain], None), (vec![], Some("other"))]
    {
        let uri =
            |root: &&String| json!({"uri": format!("file://{}", root.replace("shop", "sh%6Fp"))});
        let mut client =
            Client::with_roots(shop.run("mcp").at(""), Some(roots.iter().map(uri).collect()));
        assert_eq!(client.project(json!({"path": other})).as_deref(), expected);
    }
}

#[test]
fn it_works_without_a_handshake() {
    let shop = Shop::new();
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "tester", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"roots": {}}});
    let mut client = Client::spawn(shop.run("mcp").at(""));
    assert!(
        client.ask("server/discover", json!({"_meta": meta}))["result"]["instructions"].is_string()
    );

    let mut call =
        json!({"_meta": meta, "name": "mem_save", "arguments": {"title": "t", "content": "c"}});
    let question = client.ask("tools/call", call.clone());
    assert_eq!(question["result"]["inputRequests"]["roots"]["method"], "roots/list");
    let uri = format!("file://{}", shop.0.path("shop").display());
    call["inputResponses"] = json!({"roots": {"roots": [{"uri": uri}]}});
    assert_eq!(client.ask("tools/call", call)["result"]["content"][0]["text"], "Saved as #1.");

    let arguments = json!({"path": shop.0.path("shop")});
    let call = json!({"_meta": meta, "name": "mem_current_project", "arguments": arguments});
    assert_eq!(client.ask("tools/call", call)["result"]["isError"], false);
}

#[test]
fn it_survives_bad_requests_and_ends_with_its_input() {
    let shop = Shop::new();
    assert_eq!(shop.run("mcp").ok().stdout, "");
    let mut client = Client::start(shop.run("mcp"));
    for junk in ["not json", "", "[]", r#"{"jsonrpc":"2.0","id":7}"#, "\u{0}"] {
        client.send(junk);
    }
    assert!(client.ask("no/such", json!({}))["error"].is_object());
    assert!(client.ask("tools/call", json!({"name": 7}))["error"].is_object());
    let huge = json!({"title": "t", "content": "x".repeat(200_000)});
    assert!(client.call("mem_save", huge).unwrap_err().contains("64 KB"));
    assert_eq!(client.project(json!({})).as_deref(), Some("shop"));

    std::fs::remove_file(shop.0.path("shop/.mnemo")).unwrap();
    assert_eq!(client.project(json!({})), None);
}

#[test]
fn a_call_that_is_not_strictly_json_is_answered() {
    let shop = Shop::new();
    let mut client = Client::start(shop.run("mcp"));
    let start = br#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"mem_save","#;
    let arguments = b"\"arguments\":{\"title\":\"t\",\"content\":\"cut \\ud83d\t\xff\"}}}";
    // The last line need not end either.
    client.server.stdin.take().unwrap().write_all(&[&start[..], arguments].concat()).unwrap();
    assert!(std::io::read_to_string(&mut client.replies).unwrap().contains("Saved as #1."));
    assert_eq!(shop.show(1)["content"], "cut \u{fffd}\t\u{fffd}");
}

#[test]
fn a_star_for_a_query_lists_the_newest() {
    let shop = Shop::new();
    shop.save("Port", "8080", "");
    let found = Client::start(shop.run("mcp")).call("mem_search", json!({"query": "*"}));
    assert!(found.unwrap().contains("8080"));
}

#[test]
fn fuzzed_text_is_saved_found_and_exported_the_same_twice() {
    let mut mangler = Mangler::new();
    for _ in rounds(1) {
        let shop = Shop::new();
        let mut client = Client::start(shop.run("mcp"));
        for _ in 0..100 {
            let fields = ["title", "content", "type", "tags", "topic_key"];
            let mut memory = Value::from_iter(fields.map(|field| (field, mangler.text())));
            client.call("mem_save", memory.clone()).unwrap();
            for (query, history) in
                [(memory["content"].take(), false), (mangler.text().into(), true)]
            {
                client.call("mem_search", json!({"query": query, "history": history})).unwrap();
            }
        }
        let block = client.call("mem_context", json!({})).unwrap();
        assert_eq!(block.matches("</mnemo-memory>").count(), 1);

        let (exported, other) = (shop.run("export").ok().stdout, Shop::new());
        other.run("import -").stdin(&exported).ok();
        for (first, second) in exported.lines().zip(other.run("export").ok().stdout.lines()) {
            assert_eq!(first, second);
        }
    }
}
