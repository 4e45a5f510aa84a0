//! How each real agent is run headless against the scripted model.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::machine::Machine;
use super::model::Reply;

/// In every text, `{url}` stands for the model, `{home}` for the scratch home and `{agents}` for the
/// folder of installed agents.
pub struct Agent {
    pub id: &'static str,
    pub command: &'static [&'static str],
    /// Follows `command` to continue the latest conversation.
    pub resume: &'static [&'static str],
    /// Comes right before the prompt.
    pub prompt_flag: Option<&'static str>,
    pub env: &'static [(&'static str, &'static str)],
    /// JSON or TOML to add to files below the home folder.
    pub settings: &'static [(&'static str, &'static str)],
    /// The prompt that compacts, for an agent that compacts a full context only in the background.
    pub compact_prompt: Option<&'static str>,
    /// For an editor: starts `command`, gives it the prompt, and waits for the end of the turn.
    pub window: Option<fn(&Machine, &mut Command, &str)>,
}

impl Agent {
    pub const PLAIN: Agent = Agent {
        id: "",
        command: &[],
        resume: &[],
        prompt_flag: None,
        env: &[],
        settings: &[],
        compact_prompt: None,
        window: None,
    };

    pub fn named(id: &str) -> &'static Self {
        if id == "opencode2" {
            return &OPENCODE_2;
        }
        let core = &[CLAUDECODE, CLINE, CODEX, COPILOT, CRUSH, GEMINI, KILO, OPENCODE, PI, QWEN];
        let more = super::more::ALL.iter().map(|row| &row.agent);
        core.iter().chain(more).find(|agent| agent.id == id).expect("a known id")
    }

    /// The same agent, started with more flags and variables.
    pub fn with(&self, flags: &[&'static str], env: &[(&'static str, &'static str)]) -> Agent {
        let (command, env) = ([self.command, flags].concat(), [self.env, env].concat());
        Agent { command: command.leak(), env: env.leak(), ..*self }
    }

    /// The call by which its model reads a file.
    pub fn read(&self, file: &Path) -> Reply {
        let (tool, argument) = match self.id {
            "codex" => {
                return Reply::call(
                    "exec_command",
                    json!({"cmd": format!("cat {}", file.display())}),
                );
            }
            "claudecode" => ("Read", "file_path"),
            "copilot" => ("view", "path"),
            "gemini" | "qwen" => ("read_file", "file_path"),
            "pi" => ("read", "path"),
            _ if self.command == Agent::named("opencode2").command => ("read", "path"),
            _ => ("read", "filePath"),
        };
        Reply::call(tool, json!({ argument: file }))
    }
}

const CLAUDECODE: Agent = Agent {
    id: "claudecode",
    command: &["claude", "--print"],
    resume: &["--continue"],
    env: &[
        ("ANTHROPIC_BASE_URL", "{url}"),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ],
    ..Agent::PLAIN
};

const CODEX: Agent = Agent {
    id: "codex",
    command: &[
        "codex",
        "--config=model_provider='mock'",
        "--config=model_providers.mock={name='mock',base_url='{url}/v1',env_key='MOCK_API_KEY'}",
        // With analytics on, exit waits for a network that is not there.
        "--config=analytics.enabled=false",
        "exec",
        // Stands in for the review that a user gives the hooks once.
        "--dangerously-bypass-hook-trust",
    ],
    resume: &["resume", "--last"],
    env: &[("MOCK_API_KEY", "dummy")],
    ..Agent::PLAIN
};

const COPILOT: Agent = Agent {
    id: "copilot",
    command: &["copilot"],
    resume: &["--continue"],
    prompt_flag: Some("--prompt"),
    env: &[
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_PROVIDER_BASE_URL", "{url}/v1"),
        ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ("COPILOT_MODEL", "gpt-4.1"),
        ("COPILOT_AUTO_UPDATE", "false"),
        // It would unpack 235 MB into every scratch home.
        ("COPILOT_PKG_CACHE_HOME", "{agents}/cache"),
    ],
    compact_prompt: Some("/compact"),
    ..Agent::PLAIN
};

const GEMINI: Agent = Agent {
    id: "gemini",
    command: &["gemini"],
    resume: &["--resume=latest"],
    prompt_flag: Some("--prompt"),
    env: &[
        // Vertex express mode takes a base URL with no entry in settings.json.
        ("GOOGLE_GENAI_USE_VERTEXAI", "true"),
        ("GOOGLE_VERTEX_BASE_URL", "{url}"),
        ("GOOGLE_API_KEY", "dummy"),
        ("GEMINI_MODEL", "gemini-2.5-pro"),
        ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
    ],
    ..Agent::PLAIN
};

const OPENCODE: Agent = Agent {
    id: "opencode",
    command: &["opencode", "run"],
    resume: &["--continue"],
    env: &[
        (
            "OPENCODE_CONFIG_CONTENT",
            r#"{"model": "mock/mock", "enabled_providers": ["mock"], "provider": {"mock": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": "{url}/v1", "apiKey": "dummy"},
                "models": {"mock": {"limit": {"context": 200000, "output": 8000}}}
            }}, "compaction": {"tail_turns": 0}}"#,
        ),
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        // With any plugin present, the start waits for an npm install.
        ("npm_config_offline", "true"),
    ],
    ..Agent::PLAIN
};

const OPENCODE_2: Agent = Agent {
    command: &[
        "sh",
        "-c",
        // The package has the program for each processor in a folder of its own.
        r#"for program in {agents}/by-id/opencode2/node_modules/@opencode/cli-linux-*64/bin/opencode
           do exec "$program" "$0" "$@"; done"#,
        "run",
    ],
    ..OPENCODE
};

const PI: Agent = Agent {
    id: "pi",
    command: &["pi", "--model", "mock/mock"],
    resume: &["--continue"],
    prompt_flag: Some("--print"),
    env: &[("PI_OFFLINE", "1")],
    settings: &[
        (
            ".pi/agent/models.json",
            r#"{"providers": {"mock": {
                "baseUrl": "{url}/v1", "apiKey": "dummy", "api": "openai-completions",
                "models": [{"id": "mock", "contextWindow": 200000}]
            }}}"#,
        ),
        // By default a conversation this short is kept whole.
        (".pi/agent/settings.json", r#"{"compaction": {"keepRecentTokens": 1}}"#),
    ],
    ..Agent::PLAIN
};

const QWEN: Agent = Agent {
    id: "qwen",
    command: &["qwen", "--auth-type=openai", "--approval-mode=default"],
    resume: &["--continue"],
    prompt_flag: Some("--prompt"),
    env: &[("OPENAI_BASE_URL", "{url}/v1"), ("OPENAI_API_KEY", "dummy"), ("OPENAI_MODEL", "mock")],
    // Its own memory agent would take replies from the script.
    settings: &[(".qwen/settings.json", r#"{"memory": {"enableManagedAutoMemory": false}}"#)],
    ..Agent::PLAIN
};

const KILO: Agent = Agent {
    id: "kilo",
    command: &["kilo", "run"],
    env: &[
        ("KILO_CONFIG_CONTENT", OPENCODE.env[0].1),
        ("KILO_DISABLE_AUTOUPDATE", "1"),
        ("KILO_DISABLE_MODELS_FETCH", "1"),
        ("npm_config_offline", "true"),
    ],
    ..OPENCODE
};

const CLINE: Agent = Agent {
    id: "cline",
    command: &[
        "sh",
        "-c",
        // It takes a provider only from `auth`. Without `--act`, a plain answer does not end a run.
        r#"cline auth -p openai-compatible -k dummy -m mock -b {url}/v1 && exec cline --act "$0""#,
    ],
    ..Agent::PLAIN
};

const CRUSH: Agent = Agent {
    id: "crush",
    command: &["crush", "run", "--quiet"],
    env: &[("CRUSH_DISABLE_PROVIDER_AUTO_UPDATE", "1"), ("CRUSH_DISABLE_METRICS", "1")],
    settings: &[(
        ".local/share/crush/crush.json",
        r#"{"providers": {"mock": {
            "type": "openai-compat", "base_url": "{url}/v1", "api_key": "dummy",
            "models": [{"id": "mock", "name": "mock", "context_window": 200000}]
        }}, "models": {
            "large": {"provider": "mock", "model": "mock"},
            "small": {"provider": "mock", "model": "mock"}
        }}"#,
    )],
    ..Agent::PLAIN
};
