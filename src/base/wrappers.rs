//! Programs that run another command, which they are given as their arguments.

const SHELLS: &str = "sh bash zsh dash ksh ash fish su";
/// Each with its options that take a value, and the number of operands that come before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("sudo", "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir", 0),
    ("doas", "-u -C", 0),
    ("env", "-u -C --unset --chdir", 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("exec", "-a", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("busybox", "", 0),
    ("caffeinate", "-t -w", 0),
    ("time", "-f -o", 0),
    ("nice", "-n --adjustment", 0),
    ("ionice", "-c -n", 0),
    ("stdbuf", "-i -o -e", 0),
    ("watch", "-n --interval", 0),
    ("xargs", "-a -d -n -s -E -I -L -P", 0),
    ("timeout", "-k -s --kill-after --signal", 1),
    ("flock", "-w -E", 1),
    ("npx", "-p --package", 0),
    ("bunx", "-p --package", 0),
    ("npm exec", "-w --package --workspace", 0),
    ("pnpm exec", "", 0),
    ("pnpm dlx", "--package", 0),
    ("yarn exec", "", 0),
    ("yarn dlx", "-p --package", 0),
    ("uvx", "-p --from --with --python", 0),
    ("uv run", "-p --with --python --project --package --extra --group --env-file", 0),
    ("poetry run", "", 0),
    ("pipenv run", "", 0),
    ("pipx run", "--spec", 0),
    ("bundle exec", "", 0),
    ("direnv exec", "", 1),
];

/// The name of a command's program, without its folder.
pub fn program(words: &[String]) -> String {
    let name = words.first().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    // Some file systems ignore case.
    name.to_lowercase().trim_end_matches(".exe").into()
}

/// The commands that this one runs.
pub fn commands_in(words: &[String]) -> Vec<&[String]> {
    if program(words) != "find" {
        return Vec::from_iter(wrapped(words));
    }
    let actions = words.split(|word| lists("-exec -execdir -ok", word)).skip(1);
    actions.filter_map(|action| action.split(|word| lists("; +", word)).next()).collect()
}

fn wrapped(words: &[String]) -> Option<&[String]> {
    let program = program(words);
    let is_called = |name: &str| match name.split_once(' ') {
        Some((name, verb)) => name == program && words.get(1).is_some_and(|word| word == verb),
        None => name == program,
    };
    let &(name, with_value, mut operands) = WRAPPERS.iter().find(|(name, ..)| is_called(name))?;
    let mut rest = &words[name.split(' ').count()..];
    while let Some((word, after)) = rest.split_first() {
        // In `-Eu root`, the last letter has the value.
        let last =
            word.strip_prefix('-').filter(|letters| !letters.starts_with('-') && letters.len() < 4);
        let last =
            last.and_then(|letters| letters.chars().last()).map(|letter| format!("-{letter}"));
        rest = match word.as_str() {
            "-v" | "-V" if program == "command" => return None,
            _ if lists(with_value, last.as_ref().unwrap_or(word)) => after.get(1..)?,
            _ if word.starts_with('-')
                || word.split('/').next().is_some_and(|start| start.contains('=')) =>
            {
                after
            }
            _ if operands == 0 => return Some(rest),
            _ => {
                operands -= 1;
                after
            }
        };
    }
    None
}

/// The line that this command has a shell run.
pub fn line_in(words: &[String]) -> Option<String> {
    let after = |is_option: fn(&str) -> bool| {
        words.get(words.iter().position(|word| is_option(word))? + 1..)
    };
    match program(words).as_str() {
        "eval" => Some(words[1..].join(" ")),
        "trap" => words.get(1).cloned(),
        // These hand a single word to a shell, always or after an option such as `-c`.
        "watch" | "sudo" | "flock" => match wrapped(words)? {
            [line] if line.contains(' ') => Some(line.clone()),
            _ => None,
        },
        "env" if words.get(1)? == "-S" => Some(words[2..].join(" ")),
        "pwsh" | "powershell" | "cmd" => {
            Some(after(|word| lists("-c -command /c", &word.to_lowercase()))?.join(" "))
        }
        shell if lists(SHELLS, shell) => {
            let rest = after(|word| {
                word.starts_with('-') && !word.starts_with("--") && word.contains('c')
            })?;
            rest.iter().find(|word| !word.starts_with('-')).cloned()
        }
        _ => None,
    }
}

/// Whether it is a shell that runs what it is given on standard input.
pub fn reads_its_input(words: &[String]) -> bool {
    lists(SHELLS, &program(words))
        && (words[1..].iter().all(|word| word.starts_with('-'))
            || words.iter().any(|word| word == "-s"))
}

/// Unlike the names of programs, options differ by their case.
fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
