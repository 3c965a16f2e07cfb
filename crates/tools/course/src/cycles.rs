//! The `-cycles` run of lab 6 in Universidad Galileo's course CC4: which classes of an inheritance
//! graph, given as lines of `Parent -> Child, Child`, are involved in a cycle.

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexMap;
use lectern_driver::{Error, Input, Language};

use crate::streams::print;

#[derive(Args)]
pub struct Arguments {
    /// Lines of `Parent -> Child, Child`; `-` is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
}

/// Each class, in order of first mention, with the indices of its children.
type Graph<'a> = IndexMap<&'a str, Vec<usize>>;

pub(crate) fn run(Arguments { file }: Arguments) -> Result<u8, Error> {
    // A graph is in no language. Naming one only keeps the extension from being looked at.
    let Input { sources, .. } = Input::read(&[file], Language::named("viper"))?;
    let file = &sources.files()[0];
    let text = String::from_utf8_lossy(&file.text);
    let graph = parse(&text).map_err(|line| {
        Error::Failed(format!("{}:{line}: expected `Parent -> Child, Child, ...`", file.name))
    })?;
    let mut parents = vec![vec![]; graph.len()];
    for (parent, children) in graph.values().enumerate() {
        children.iter().for_each(|&child| parents[child].push(parent));
    }
    let leads_to_cycle = leads_to_cycle(&graph, &parents);
    // Despite its wording, the lab looks down from the class and from its direct parents only.
    let is_reported =
        |class: usize| leads_to_cycle[class] || parents[class].iter().any(|&it| leads_to_cycle[it]);
    let report: String = (graph.keys().enumerate())
        .filter(|&(class, _)| is_reported(class))
        .map(|(_, name)| {
            format!("class {name}, or an ancestor of {name}, is involved in an inheritance cycle\n")
        })
        .collect();
    print(&report)
}

/// Fails with the number of the first bad line.
fn parse(text: &str) -> Result<Graph<'_>, usize> {
    let mut graph = Graph::default();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let (parent, rest) = line.split_once("->").ok_or(number)?;
        let mut mention = |name| {
            let entry = graph.entry(str::trim(name));
            let index = entry.index();
            entry.or_default();
            index
        };
        let index = mention(parent);
        let names = rest.split(',').filter(|name| !name.trim().is_empty());
        let children: Vec<usize> = names.map(mention).collect();
        if parent.trim().is_empty() || children.is_empty() || rest.contains("->") {
            return Err(number);
        }
        // A later line for a parent replaces the earlier one.
        graph[index] = children;
    }
    Ok(graph)
}

/// Whether a cycle lies at or below each class. Those are the classes that are left when the
/// childless ones are removed again and again.
fn leads_to_cycle(graph: &Graph, parents: &[Vec<usize>]) -> Vec<bool> {
    let mut children_left: Vec<usize> = graph.values().map(Vec::len).collect();
    let mut childless: Vec<usize> = (0..graph.len()).filter(|&it| children_left[it] == 0).collect();
    while let Some(class) = childless.pop() {
        for &parent in &parents[class] {
            children_left[parent] -= 1;
            if children_left[parent] == 0 {
                childless.push(parent);
            }
        }
    }
    children_left.into_iter().map(|count| count > 0).collect()
}
