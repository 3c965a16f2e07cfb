//! The figures of `explain schedule`, as text.

use lectern_explore::story::scheduling::{Dependence, Region};

use crate::text;

pub(super) fn graph(region: &Region) -> String {
    let header =
        ["", "instruction", "latency", "time", "priority", "follows"].map(String::from).to_vec();
    let rows = (1..).zip(&region.nodes).map(|(number, node)| {
        let follows = node.follows.iter().map(|&(other, kind)| match kind {
            Dependence::Data => format!("({})", other + 1),
            Dependence::Anti => format!("({}) anti", other + 1),
            Dependence::Output => format!("({}) output", other + 1),
            Dependence::Order => format!("({}) order", other + 1),
        });
        let [latency, time, priority] =
            [node.latency, node.duration, node.priority].map(|cycles| cycles.to_string());
        vec![
            format!("({number})"),
            node.text.clone(),
            latency,
            time,
            priority,
            follows.collect::<Vec<_>>().join(", "),
        ]
    });
    text::table([header].into_iter().chain(rows).collect())
}

pub(super) fn timeline(region: &Region) -> String {
    let (mut rows, mut free) =
        (vec![["cycle", "ready: priority", "starts"].map(String::from).to_vec()], 0);
    for issue in &region.issues {
        if issue.cycle > free {
            let cycles = if issue.cycle == free + 1 {
                free.to_string()
            } else {
                format!("{free}-{}", issue.cycle - 1)
            };
            rows.push(vec![cycles, String::new(), "stall".into()]);
        }
        let ready = issue.ready.iter().filter(|&&(_, arrival)| arrival <= issue.cycle);
        let ready: Vec<String> = ready
            .map(|&(node, _)| format!("({}): {}", node + 1, region.nodes[node].priority))
            .collect();
        let node = &region.nodes[issue.node];
        rows.push(vec![
            issue.cycle.to_string(),
            ready.join(", "),
            format!("({}) {}", issue.node + 1, node.text),
        ]);
        free = free.max(issue.cycle + node.duration);
    }
    text::table(rows)
}
