//! Questions for a person at a terminal. Esc and Ctrl-C cancel any of them.

use std::fmt::{self, Write};
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use dialoguer::MultiSelect;
use dialoguer::console::{self, Key, Term};
use dialoguer::theme::ColorfulTheme;
use signal_hook::consts::SIGINT;

use super::ui::Exit;
use crate::agent::spec::AgentSpec;
use crate::base::{process, text};

const KEYS: &str = "↑↓ move, ←→ turn pages, Space ticks, Enter goes on, Esc quits";

/// Detected agents come first, then those that a project has although this machine does not. Both
/// start out ticked.
pub fn pick<'r>(
    question: &str,
    detected: Vec<&'r AgentSpec>,
    elsewhere: &[&'r AgentSpec],
    mut others: Vec<&'r AgentSpec>,
) -> Result<Vec<&'r AgentSpec>> {
    others.sort_by_key(|spec| spec.name.to_lowercase());
    let specs = [&detected[..], elsewhere, &others[..]].concat();
    let rows = specs.iter().enumerate().map(|(index, spec)| {
        let name = text::one_line(&spec.name);
        let label = if index < detected.len() { format!("{name} (detected)") } else { name };
        (label, index < detected.len() + elsewhere.len())
    });
    let picked = tick(question, rows.collect())?;
    Ok(picked.into_iter().filter_map(|index| specs.get(index).copied()).collect())
}

/// Each row with whether it starts out ticked. Gives the indexes of those that end so.
pub fn tick(question: &str, rows: Vec<(String, bool)>) -> Result<Vec<usize>> {
    let theme = ColorfulTheme {
        checked_item_prefix: console::style("[x]".into()).for_stderr().green(),
        unchecked_item_prefix: console::style("[ ]".into()).for_stderr().dim(),
        ..ColorfulTheme::default()
    };
    ask(|term| {
        let (height, width) = term.size();
        // A line that the terminal wraps would not be cleared, so each is wrapped here.
        let room = usize::from(width).saturating_sub(" [Page 10/10] ".len());
        let prompt = textwrap::fill(&format!("{question}\n{KEYS}"), room.max(1));
        let page = usize::from(height).saturating_sub(prompt.lines().count() + 1);
        if page == 0 {
            return Err(io::Error::other("the terminal is too small to show a list"));
        }
        let list = MultiSelect::with_theme(&Pointing(theme))
            .with_prompt(prompt)
            .max_length(page)
            .report(false)
            .items_checked(rows)
            .interact_on_opt(term);
        list.map_err(|dialoguer::Error::IO(error)| error)
    })
}

/// Marks the current row with an arrow, so that it shows without colour too.
struct Pointing(ColorfulTheme);

impl dialoguer::theme::Theme for Pointing {
    fn format_multi_select_prompt(&self, f: &mut dyn Write, prompt: &str) -> fmt::Result {
        write!(f, "{}", self.0.prompt_style.apply_to(prompt))
    }

    fn format_multi_select_prompt_item(
        &self,
        f: &mut dyn Write,
        text: &str,
        checked: bool,
        active: bool,
    ) -> fmt::Result {
        f.write_str(if active { "> " } else { "  " })?;
        self.0.format_multi_select_prompt_item(f, text, checked, active)
    }
}

/// Returns once the user agrees. `d` runs `show_diff` and asks again.
pub fn confirm(show_diff: impl Fn()) -> Result<()> {
    loop {
        match answer_to("Apply these changes? [Y/n, d shows the diff]", "ynd")? {
            'y' => return Ok(()),
            'd' => show_diff(),
            _ => return Err(Exit::Cancelled.into()),
        }
    }
}

pub fn yes_or_no(question: &str) -> Result<bool> {
    Ok(answer_to(&format!("{question} [Y/n]"), "yn")? == 'y')
}

pub fn no_or_yes(question: &str) -> Result<bool> {
    Ok(answer_to(&format!("{question} [y/N]"), "ny")? == 'y')
}

/// As `key_for`. People press Enter after such an answer, which must not answer the next question.
fn answer_to(question: &str, keys: &str) -> Result<char> {
    read_answer(question, keys, Duration::from_millis(600))
}

/// One of these keys; Enter means the first.
pub fn key_for(question: &str, keys: &str) -> Result<char> {
    read_answer(question, keys, Duration::ZERO)
}

fn read_answer(question: &str, keys: &str, wait_for_enter: Duration) -> Result<char> {
    ask(|term| {
        term.write_str(&format!("{} ", console::style(question).for_stderr().bold()))?;
        let (answer, wait) = loop {
            match term.read_key()? {
                Key::Enter => break (keys.chars().next(), Duration::ZERO),
                Key::Escape | Key::CtrlC => break (None, Duration::ZERO),
                Key::Char(key) if keys.contains(key.to_ascii_lowercase()) => {
                    break (Some(key.to_ascii_lowercase()), wait_for_enter);
                }
                _ => {}
            }
        };
        term.write_line(&answer.unwrap_or(' ').to_string())?;
        drop_a_line(wait)?;
        term.write_line("")?;
        Ok(answer)
    })
}

/// If one is typed within this time.
fn drop_a_line(wait: Duration) -> io::Result<()> {
    let start = Instant::now();
    while start.elapsed() < wait {
        let ready = process::input_ready();
        if ready > 0 {
            return io::copy(&mut io::stdin().take(ready), &mut io::sink()).map(drop);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

/// While a question is open, Ctrl-C only interrupts it, so that the cursor can be put back.
fn ask<T>(question: impl FnOnce(&Term) -> io::Result<Option<T>>) -> Result<T> {
    static CTRL_C_EXITS: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let exits = Arc::default();
        // Without the handler Ctrl-C still ends the program, with the cursor hidden.
        let _ = signal_hook::flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&exits));
        exits
    });
    CTRL_C_EXITS.store(false, Ordering::SeqCst);
    let term = Term::stderr();
    let answer = question(&term);
    let answer = term.show_cursor().and(answer);
    match answer {
        Ok(Some(answer)) => {
            CTRL_C_EXITS.store(true, Ordering::SeqCst);
            Ok(answer)
        }
        Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(error.into()),
        Err(_) => {
            remark!("");
            Err(Exit::Cancelled.into())
        }
        Ok(None) => Err(Exit::Cancelled.into()),
    }
}
