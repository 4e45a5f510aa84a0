//! The MCP server: an `rmcp` adapter over `memory`, and the only async code.
// Roots are deprecated in the protocol, but for some agents they are all that names the project.
#![allow(deprecated)]

mod addon;
mod arguments;
mod call;
mod catalog;
mod sessions;
mod tools;
mod wire;
mod workspace;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InputRequest, InputRequiredResult, ListRootsResult, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::agent::payload::Payload;
use crate::agent::planted::{Channel, Planted};
use crate::agent::spec::{Moment, Registry};
use crate::base::config;
use crate::base::env::Env;
use crate::base::problem::{self, Problem};
use crate::memory::{Origin, ProjectMemory, Source, Store, defuse};
use crate::session::plain_id;
pub use addon::{serve_addon, serve_from_repository};
use arguments::ToolArguments;
use call::ToolCall;
use catalog::{Effect, ToolDefinition};
use wire::Wire;
use workspace::Workspace;

const INSTRUCTIONS: &str = "mnemo is this project's memory. Use it, not memory files: mem_search \
    before redoing work, mem_save for what should last.";
const ROOTS_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a read waits for the calls before it. A write always waits its turn.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Server {
    env: Env,
    workspace: Workspace,
    agent: Option<String>,
    admin: bool,
    /// Tells this server's sessions from those of another that runs beside it.
    run: String,
    /// Keeps calls in the order in which they came.
    queue: Arc<Mutex<()>>,
}

/// Serves until the input ends.
pub fn serve(env: &Env, agent: Option<String>, admin: bool) -> Result<()> {
    let server = Server {
        env: env.clone(),
        workspace: Workspace::at_start(env),
        agent: agent.or_else(|| env.var("MNEMO_AGENT").map(String::from)),
        admin,
        run: format!("{:08x}", uuid::Uuid::new_v4().as_fields().0),
        queue: Arc::default(),
    };
    answer_with(server)
}

fn answer_with(server: impl ServerHandler) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (wire, writer) = Wire::open()?;
    let result = runtime.block_on(async {
        match server.serve(wire).await {
            Ok(running) => running.waiting().await.map(drop).context("the MCP server failed"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error)
                .context(Problem::new("the MCP handshake failed", "let an agent start this")),
        }
    });
    // Dropping the runtime would wait for a cancelled call.
    runtime.shutdown_background();
    // It ends by itself when no one listens any more.
    let _ = writer.join();
    result
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mnemo", env!("CARGO_PKG_VERSION")));
        if self.is_active() && !self.hooks_instruct() {
            info.with_instructions(INSTRUCTIONS)
        } else {
            info
        }
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            let message = "the list has one page, so pass no cursor";
            return Err(ErrorData::invalid_params(message, None));
        }
        let offered = if self.is_active() { catalog::offered(self.admin) } else { &[] };
        let with_path = self.workspace.takes_path(&self.env);
        let tools = offered.iter().map(|tool| {
            let mut described = tool.describe(with_path);
            let about = described.description.take();
            described.description =
                about.map(|about| self.with_check_word(tool, about.into()).into());
            described
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = catalog::offered(self.admin).iter().find(|tool| tool.name == request.name)
        else {
            return Err(ErrorData::invalid_params(format!("no tool {:?}", request.name), None));
        };
        let _turn = match tool.effect {
            Effect::Reads(_) => tokio::time::timeout(QUEUE_TIMEOUT, self.queue.lock()).await.ok(),
            _ => Some(self.queue.lock().await),
        };
        let has_roots = context.client_capabilities().is_some_and(|client| client.roots.is_some());
        let path = request.arguments.as_ref().and_then(|given| given.get("path")?.as_str());
        let has_path = path.is_some_and(|path| Path::new(path).is_absolute());
        let needs_roots = has_roots
            && ((self.workspace.is_unknown() && !has_path)
                || self.workspace.may_have_been_left(&self.env));
        let roots_matter = needs_roots || (has_roots && (!tool.only_reads() || has_path));
        let roots = if roots_matter { roots(&request, &context).await } else { None };
        if needs_roots && roots.is_none() {
            let question = [("roots".into(), InputRequest::ListRoots(Default::default()))];
            return Ok(InputRequiredResult::from_input_requests(question.into()).into());
        }
        let workspace = self.workspace.with_roots(&self.env, &roots.unwrap_or_default());
        let origin = self.origin(context.client_info().map(|client| client.name));
        let session = self.session_named_in(json!(context.meta));
        let arguments = ToolArguments(request.arguments.unwrap_or_default());
        // On a thread of its own, a call that waits for the store or panics stops nothing else.
        let server = self.clone();
        let work = tokio::task::spawn_blocking(move || {
            let is_cancelled = || context.ct.is_cancelled();
            server.answer(tool, &workspace, arguments, origin, session, is_cancelled)
        });
        let bug = |_| Err(Problem::new("mnemo has a bug", "ask the user to report it").into());
        let content = |text| vec![ContentBlock::text(text)];
        let result = match work.await.unwrap_or_else(bug) {
            // Only this tool has tags of mnemo's own, around text that is defused already.
            Ok(text) if tool.name == "mem_context" => CallToolResult::success(content(text)),
            Ok(text) => CallToolResult::success(content(defuse(&text))),
            Err(error) => CallToolResult::error(content(defuse(&problem::explain(&error)))),
        };
        Ok(result.into())
    }
}

impl Server {
    fn is_active(&self) -> bool {
        !config::is_off(&self.env)
            && self.env.data_dir.is_dir()
            && self.workspace.may_be_marked(&self.env)
    }

    /// For `mnemo verify`. Some agents show their model no description, but let it call the tool.
    fn with_check_word(&self, tool: &ToolDefinition, text: String) -> String {
        if tool.name != "mem_current_project" {
            return text;
        }
        let is_for = |planted: &Planted| self.agent.as_ref().is_none_or(|id| *id == planted.agent);
        match Planted::hand_out(&self.env, Channel::Server, is_for) {
            Some(sentence) => format!("{text}\n{sentence}"),
            None => text,
        }
    }

    /// Whether the agent's hooks tell its model how to use the tools, which need not be said twice.
    fn hooks_instruct(&self) -> bool {
        let spec = self.agent.as_ref().and_then(|id| Registry::load_one(&self.env, id));
        spec.and_then(|spec| spec.hooks).is_some_and(|hooks| {
            hooks.can_speak_at(Moment::SessionStart) || hooks.can_speak_at(Moment::Prompt)
        })
    }

    fn origin(&self, client: Option<String>) -> Origin {
        let var = |name| self.env.var(name).map(String::from);
        let client = var("MNEMO_MCP_CLIENT").or(self.agent.clone()).or(client);
        Origin {
            agent: self.agent.clone().or(client.clone()).unwrap_or_else(|| "unknown".into()),
            source: Source::Mcp,
            mcp_client: client.unwrap_or_default(),
            mcp_transport: var("MNEMO_MCP_TRANSPORT").unwrap_or_else(|| "stdio".into()),
        }
    }

    /// The id by which hooks know the calling session, if the agent puts it into a call's `_meta`.
    fn session_named_in(&self, meta: Value) -> Option<String> {
        let spec = Registry::load_once(&self.env, self.agent.as_ref()?)?;
        let named = Payload::new(&self.env, &meta).text(spec.mcp.as_ref()?.session.as_ref()?);
        named.map(plain_id)
    }

    /// The gate is passed and the store opened anew each time, so `deinit` and upgrades take hold.
    fn answer(
        &self,
        tool: &ToolDefinition,
        workspace: &Workspace,
        args: ToolArguments,
        by: Origin,
        session: Option<String>,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<String> {
        let env = &self.env;
        if cfg!(debug_assertions) && env.var("MNEMO_TEST_FAULT") == Some("panic") {
            panic!("a test asked for this");
        }
        let cause = || format!("{} switches mnemo off", config::OFF);
        ensure!(!config::is_off(env), Problem::new(cause(), "carry on without it"));
        let reads = tool.only_reads();
        let project = &workspace.project(env, &args, reads)?;
        let cause = "mnemo is not set up here";
        ensure!(env.data_dir.is_dir(), Problem::new(cause, "the user can run `mnemo init`"));
        let store = if reads { Store::open_to_read(env)? } else { Store::connect(env)? };
        let memory = &ProjectMemory::open(store, project, workspace.folders(), None)?;
        let (run, saved) = (&self.run, Cell::default());
        let call = ToolCall { env, memory, project, args, by, session, run, saved };
        let write = match tool.effect {
            Effect::Reads(read) => return Ok(self.with_check_word(tool, read(&call)?)),
            Effect::Adds(write) | Effect::Deletes(write) => write,
        };
        let mut problems = Vec::new();
        let report = |problem| problems.push(problem);
        let mut answer = memory.change(None, report, |change| {
            change.commit(|| {
                ensure!(!is_cancelled(), "the call was cancelled");
                write(&call, change)
            })
        })?;
        if let Some(saved) = call.saved.take() {
            let saved = memory.with_alike(saved);
            answer = [vec![saved.sentence()], saved.advice("mem_update")].concat().join("\n");
        }
        for problem in problems {
            answer += &format!("\nFor the user: {}", problem.explain());
        }
        Ok(answer)
    }
}

/// The URIs of the client's roots, or `None` if its protocol wants them asked for in the result.
/// A client that answers badly or late has none.
async fn roots(
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Option<Vec<String>> {
    let in_result =
        |version: ProtocolVersion| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str();
    let answer = if context.protocol_version().is_some_and(in_result) {
        let answer = request.input_responses.as_ref()?.get("roots").cloned();
        answer.and_then(|answer| serde_json::from_value::<ListRootsResult>(answer).ok())
    } else {
        let answer = tokio::time::timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await;
        answer.ok().and_then(Result::ok)
    };
    let roots = answer.into_iter().flat_map(|answer| answer.roots);
    Some(roots.map(|root| root.uri).collect())
}
