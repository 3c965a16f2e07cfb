//! `explain select`: maximal munch on one expression, and the cheapest tiling beside it.

mod custom;
mod rules;
mod search;
mod term;
mod tree;
mod x86;

use lectern_explore::story::count;
use lectern_explore::story::tiling::{self, Figure, Mark, Node, TileDeck};
use lectern_explore::{NOWHERE, SourceMap, Step};
use lectern_source::Sources;

use crate::{Lesson, Mistake, lexer, text};

const FORMS: &str = "an expression is written `(a + b) * c`, `x = a[i] + 1` or `*(+(a, b), c)`";

/// The first source is the expression. A second holds the rules; with none they are x86-64's.
pub(crate) fn work(sources: &Sources, may_commute: bool) -> Result<Lesson, Mistake> {
    let (file, map) = (&sources.files()[0], SourceMap::new(sources, None));
    let mut words = lexer::lines(file)?.concat();
    words.pop_if(|last| last.is(";"));
    let end = words.last().map_or(file.span(0..0), |last| last.span.after());
    let expression = term::parse(&words, end, term::Syntax::Expression, FORMS)?;
    let (mut deck, is_solved, epilogue) = match sources.files().get(1) {
        Some(rules) => {
            let (deck, is_solved) = custom::select(&expression, rules, may_commute, &map)?;
            (deck, is_solved, String::new())
        }
        None => {
            let (deck, assembly) = x86::select(&expression, &map)?;
            (
                deck,
                true,
                format!(
                    "\nThe assembly, with the variables as a function's parameters:\n\n{assembly}"
                ),
            )
        }
    };
    let text = "Maximal munch starts at the root. It takes the largest rule that matches there, and \
        then does the same for each subtree that the tile leaves uncovered.";
    let mark = Mark { tree: 0, placed: 0, tile: None };
    deck.steps.insert(0, Step { title: "The tree".into(), text: text.into(), at: NOWHERE, mark });
    let mut drawn = None;
    let text = text::steps(&deck, |&Mark { tree, placed, tile }| {
        let is_whole = tile.is_none() && placed == deck.figure.trees[tree].tiles.len();
        if is_whole && drawn.replace(tree) != Some(tree) {
            draw(&deck.figure, tree)
        } else {
            String::new()
        }
    });
    let page =
        text::page(&String::from_utf8_lossy(&file.text), &map, "select", "Select", "tiles", &deck);
    Ok(Lesson { text: text + &epilogue, page, is_solved })
}

/// The last steps: the munch's code, and whether any tiling is cheaper.
fn compare(deck: &mut TileDeck, munched: usize, best: Option<usize>, remark: &str) {
    let tiles = |deck: &TileDeck, tree: usize| count(deck.figure.trees[tree].tiles.len(), "tile");
    let cost = deck.figure.cost(munched);
    let text = format!(
        "Tiles are chosen from the top down, but an instruction needs its operands first, so the \
         code comes out from the bottom up. With {} the cost is {cost}.{remark}",
        tiles(deck, munched)
    );
    tiling::tell_whole(deck, munched, "The code", text);
    match best.filter(|&best| deck.figure.cost(best) < cost) {
        Some(best) => {
            let text = format!(
                "Maximal munch takes the largest tile, which is not always the best. Dynamic \
                 programming finds a tiling with {} that costs {}, against {cost}.",
                tiles(deck, best),
                deck.figure.cost(best)
            );
            tiling::tell_whole(deck, best, "The cheapest tiling", text);
        }
        None => {
            let text = format!(
                "Dynamic programming over all tilings finds none that costs less than {cost}: \
                 here maximal munch is optimal."
            );
            deck.figure.trees.truncate(munched + 1);
            tiling::tell_whole(deck, munched, "The cheapest tiling", text);
        }
    }
}

/// The tree with each node's tile, then the code.
fn draw(figure: &Figure, tree: usize) -> String {
    let tree = &figure.trees[tree];
    let (mut margins, mut rows): (Vec<String>, Vec<Vec<String>>) = (vec![], vec![]);
    for (index, Node(label, _, parent, tile)) in tree.nodes.iter().enumerate() {
        let is_last = tree.nodes[index + 1..].iter().all(|later| later.2 != *parent);
        let (branch, trunk) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        let margin =
            |end: &str| parent.map_or(String::new(), |parent| format!("{}{end}", margins[parent]));
        let name =
            |tile: usize| format!("tile {}: {}", tile + 1, figure.rules[tree.tiles[tile].rule].0);
        rows.push(vec![margin(branch) + label, tile.map(name).unwrap_or_default()]);
        margins.push(margin(trunk));
    }
    let has_code = tree.tiles.iter().any(|tile| !tile.code.is_empty());
    let code = tree.order.iter().filter(|_| has_code).filter_map(|&tile| {
        let (_, pattern, cost) = &figure.rules[tree.tiles[tile].rule];
        let code = match tree.tiles[tile].code.as_str() {
            "" if *cost == 0 => return None,
            "" => "(no instruction)",
            code => code,
        };
        Some(vec![code.into(), format!("tile {}, cost {cost}", tile + 1), pattern.clone()])
    });
    format!("{}\n{}", text::table(rows), text::table(code.collect())).trim_end().to_owned() + "\n"
}
