//! Refuses what the library has the methods for, but would not run as Java does.

use lectern_classfile::{JavaString, access};

use crate::program::{MethodId, Program};
use crate::survey::{Link, Survey};

const CHARSETS: &[&str] = &["UTF-8", "UTF8"];
const PROPERTIES: &[&str] = &["line.separator", "file.encoding", "sun.jnu.encoding"];

pub(crate) fn refuse_beyond(program: &mut Program, survey: &Survey) {
    let reaches = |class: &str, name: &str| {
        let is_it = |&id: &MethodId| program.method(id).name == name && program.name(id.0) == class;
        survey.methods.keys().any(is_it)
    };
    let (has_threads, has_formats) =
        (reaches("java/lang/Thread", "start"), reaches("lectern/Format", "apply"));
    for (&method, links) in &survey.methods {
        for (at, &link) in links.iter().enumerate() {
            let cause = match link {
                _ if program.is_library(method.0) => break,
                Link::Field(id)
                    if has_threads && program.field(id).access & access::VOLATILE != 0 =>
                {
                    format!(
                        "threads that share the volatile `{}` need a JVM",
                        program.field(id).name
                    )
                }
                Link::Literal(text)
                    if has_formats && has_rare_conversion(&survey.literals[text]) =>
                {
                    "the formats `%a` and `%t` are not in lectern's Java library".into()
                }
                Link::Call(callee)
                    if let Some(words) = known_words(program, callee)
                        && !passes_one_of(words, &links[..at], program, survey) =>
                {
                    let (class, name) = (program.name(callee.0), &program.method(callee).name);
                    format!(
                        "lectern's `{class}/{name}` knows only the literals {}",
                        words.join(", ")
                    )
                }
                _ => continue,
            };
            program.refuse(method, Some(at), cause);
        }
    }
}

fn has_rare_conversion(format: &JavaString) -> bool {
    let is_modifier = |next: char| next.is_ascii_digit() || "$<-#+0,(.".contains(next);
    let text = format.to_name().replace("%%", "");
    let mut conversions = text.split('%').skip(1).map(|rest| rest.trim_start_matches(is_modifier));
    conversions.any(|rest| rest.starts_with(['a', 'A', 't', 'T']))
}

/// For a method of the library that takes the name of something, the names that it knows.
fn known_words(program: &Program, method: MethodId) -> Option<&'static [&'static str]> {
    let definition = Some(program.method(method)).filter(|_| program.is_library(method.0))?;
    let takes_charset = definition.throws.iter().any(|name| name.ends_with("EncodingException"));
    match definition.name.as_str() {
        "getProperty" => Some(PROPERTIES),
        name => (takes_charset || name == "forName").then_some(CHARSETS),
    }
}

/// Whether one of the two instructions before a call pushes one of these words. The properties
/// that name a charset name a known one.
fn passes_one_of(words: &[&str], before: &[Link], program: &Program, survey: &Survey) -> bool {
    let mut last = before.iter().rev().filter(|&&link| link != Link::Unreached).take(2);
    last.any(|&link| match link {
        Link::Literal(text) => {
            words.iter().any(|word| word.eq_ignore_ascii_case(&survey.literals[text].to_name()))
        }
        Link::Call(method) => words == CHARSETS && known_words(program, method) == Some(PROPERTIES),
        _ => false,
    })
}
