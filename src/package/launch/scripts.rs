//! The words of a command line that name code to run. A hook or a server starts in whichever project is
//! open, so a relative one would let that repository supply the code.

use std::path::Path;

use crate::base::env::Env;
use crate::base::text::lists;

const INTERPRETERS: &str = "sh bash dash zsh ksh fish pwsh powershell python pypy py node nodejs tsx \
    ts-node ruby perl php lua rscript source .";
const ENDINGS: &str = "sh bash zsh fish ps1 bat cmd py pyz js mjs cjs ts mts cts rb pl php lua r jar \
    dll go awk exe";
/// What follows one of these lies on another machine, or in a container.
const REMOTE_RUNNERS: &str = "docker podman nerdctl kubectl ssh wsl";
/// These take a package, whose name may end like a script's.
const PACKAGE_RUNNERS: &str = "npx bunx pnpx uvx dlx";
/// These run the word that follows.
const WRAPPERS: &str = "env exec sudo nice nohup time command";

/// A path to code, at the end of a word of the command line.
pub struct Script<'a> {
    pub position: usize,
    pub path: &'a str,
    /// It stands in a line for a shell, where nothing can safely be put in its place.
    pub is_in_shell_line: bool,
}

pub fn relative_scripts<'a>(words: &[&'a str]) -> Vec<Script<'a>> {
    scripts(words, &is_relative)
}

/// Those whose path `counts`. The program itself is not among them.
pub fn scripts<'a>(words: &[&'a str], counts: &dyn Fn(&str) -> bool) -> Vec<Script<'a>> {
    let mut found = Vec::new();
    // The program or runner that has yet to be told what to run.
    let mut waiting = "";
    for (position, word) in words.iter().enumerate() {
        let name = program_name(word);
        if lists(REMOTE_RUNNERS, name) {
            break;
        }
        let before = position.checked_sub(1).map_or("", |earlier| words[earlier]);
        let is_interpreted = lists(INTERPRETERS, waiting);
        let value = match word.split_once('=') {
            Some((_, value)) => value,
            None if word.starts_with('-') => continue,
            None => word,
        };
        if is_interpreted && takes_code(before) {
            let in_line = |path| Script { position, path, is_in_shell_line: true };
            if waiting.ends_with("sh") || waiting.eq_ignore_ascii_case("powershell") {
                found.extend(scripts_in_line(word, counts).into_iter().map(in_line));
            }
            break;
        }
        let is_operand = value.len() == word.len() && !takes_value(before);
        let is_path = value.contains(['/', '\\']);
        let is_code = if lists(PACKAGE_RUNNERS, waiting) && is_operand {
            value.starts_with('.')
        } else {
            has_ending(value)
                || (is_operand && is_interpreted)
                || (is_operand && is_path && lists(WRAPPERS, waiting))
        };
        if position > 0 && is_code && counts(value) {
            found.push(Script { position, path: value, is_in_shell_line: false });
        }
        if is_operand {
            waiting = if is_interpreted { "" } else { name };
        }
    }
    found
}

/// The command will run in other folders, where its words must still name the files that they name here.
pub fn with_whole_paths(env: &Env, words: &[String]) -> Vec<String> {
    let scripts = relative_scripts(&Vec::from_iter(words.iter().map(String::as_str)))
        .iter()
        .filter(|script| !script.is_in_shell_line)
        .map(|script| script.position)
        .collect::<Vec<_>>();
    let with_whole_path = |(position, word): (usize, &String)| {
        let (option, value) = match word.split_once('=') {
            Some((option, value)) if option.starts_with('-') => (format!("{option}="), value),
            _ => (String::new(), word.as_str()),
        };
        let path = env.whole_path(value.as_ref());
        let names_a_file = match position {
            0 => value.contains(std::path::is_separator),
            _ if scripts.contains(&position) => path.exists(),
            _ => value.contains(['.', '/']) && path.is_file(),
        };
        if !names_a_file || value.starts_with(['~', '$']) {
            word.clone()
        } else if option.is_empty() || env.checkout.is_some() {
            option + &env.portable(&path)
        } else {
            format!("{option}{}", path.display())
        }
    };
    words.iter().enumerate().map(with_whole_path).collect()
}

fn scripts_in_line<'a>(line: &'a str, counts: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let mut found = Vec::new();
    for command in line.split([';', '&', '|', '(', ')', '\n']) {
        let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let words = Vec::from_iter(words.skip_while(|word| word.contains('=')));
        match words[..] {
            // What follows runs in a folder that the user chose.
            ["cd", folder] if !is_relative(folder) => break,
            [program, ..] if program.contains('/') && counts(program) => found.push(program),
            // Elsewhere in a line, such a name is as likely to be a file to look at.
            [program, ..]
                if lists(INTERPRETERS, program_name(program)) || lists(WRAPPERS, program) =>
            {
                found.extend(scripts(&words, counts).iter().map(|script| script.path));
            }
            _ => {}
        }
    }
    found
}

/// Without its folder, its version and Windows' ending.
fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
    if name == "." { name } else { name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') }
}

/// Whether an interpreter's next word is code or a module, and so no file.
fn takes_code(option: &str) -> bool {
    let is_cluster = option.starts_with('-') && option.len() <= 4 && option.ends_with('c');
    is_cluster || lists("-m -e --eval -command", option)
}

fn takes_value(option: &str) -> bool {
    lists("-o -w -r --require --import --loader -executionpolicy", option)
        || ["-X", "-euo", "-eo"].contains(&option)
}

/// Whether it ends like a script or a program.
pub fn has_ending(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| lists(ENDINGS, ending))
}

fn is_relative(path: &str) -> bool {
    let is_elsewhere = path.starts_with(['/', '\\', '~', '$', '@', '%']) || path.contains(':');
    !path.is_empty() && !is_elsewhere && !path.contains(['*', '?']) && Path::new(path).is_relative()
}

#[test]
fn only_code_that_a_project_could_supply_is_found() {
    let cases = [
        ("sh guard.sh", "guard.sh"),
        ("/bin/bash -euo pipefail guard", "guard"),
        ("python3.12 -u tools/guard --strict notes", "tools/guard"),
        ("env A=1 python3 guard", "guard"),
        ("env A=1 ./guard", "./guard"),
        ("timeout 5 sh guard", "guard"),
        ("node .", "."),
        ("node --require=./hook.cjs /srv/main.js", "./hook.cjs"),
        ("uv run server.py", "server.py"),
        ("npx -y tsx src/server.ts", "src/server.ts"),
        ("npx ./server", "./server"),
        ("java -jar db.jar", "db.jar"),
        ("pwsh -File guard.ps1", "guard.ps1"),
        ("bash -lc true;·./guard·x", "./guard"),
        ("sh -c cat·|·python3·guard.py", "guard.py"),
        ("sh -c cd·/srv·&&·node·main.js", ""),
        ("sh -c grep·-q·x·main.js", ""),
        ("sh /srv/guard.sh notes", ""),
        ("sh ${HOME}/guard.sh", ""),
        ("python3 -m shop.server", ""),
        ("node -e console.log(1)", ""),
        ("npx -y chart.js", ""),
        ("npx -y @acme/files .", ""),
        ("docker run image python server.py", ""),
        ("deno run https://example.com/main.ts", ""),
        ("prettier --check **/*.js", ""),
        ("cargo fmt", ""),
    ];
    for (line, expected) in cases {
        let words = Vec::from_iter(line.split(' ').map(|word| word.replace('·', " ")));
        let found = relative_scripts(&Vec::from_iter(words.iter().map(String::as_str)));
        let paths = Vec::from_iter(found.iter().map(|script| script.path));
        assert_eq!(paths.join(" "), expected, "{line}");
    }
}
