//! The page of a program: it runs the pipeline once, and watches.

mod front;
pub(crate) mod links;
mod listings;
pub mod native;
mod passes;
mod purposes;

use cranelift_entity::SecondaryMap;
use lectern_driver::{Compilation, Error, Level};
use lectern_ir::{FuncId, Module};
use lectern_source::{Extent, Stage};

use crate::deck::notice;
use crate::source_map::file_of;
use crate::{Page, SourceMap, View};
use native::Native;
use passes::Histories;

const DROPPED: &str = "This function has no code of its own: it was inlined into all its callers, \
    or nothing calls it. With `-O0` it stays.";

/// The page of a program or a fragment. A refused one gets the stages that it reached.
pub fn explore(compilation: &mut Compilation) -> Result<Page, Error> {
    let module = match compilation.translate(Extent::Fragment) {
        Ok(module) => Some(module),
        Err(Error::Refused) => None,
        Err(other) => return Err(other),
    };
    let compilation = &*compilation;
    let (mut page, map) = start_page(compilation);
    let ((front, listings), ()) = rayon::join(
        || {
            rayon::join(
                || front::views(compilation, &map),
                || module.as_ref().map(|module| listings::views(compilation, module, &map)),
            )
        },
        || {
            module
                .iter()
                .for_each(|module| add_functions(&mut page, compilation, module.clone(), &map))
        },
    );
    // A refused program has no functions, so it opens at its errors.
    page.first_view += front.views.len();
    page.keywords = front.keywords;
    page.views.splice(0..0, front.views);
    page.views.extend(listings.into_iter().flatten());
    page.views.extend(front::messages(compilation, front.refuser, &map));
    Ok(page)
}

/// A page with the source and no views.
fn start_page(compilation: &Compilation) -> (Page, SourceMap) {
    let (sources, language, options) =
        (compilation.diagnostics().1, compilation.language(), compilation.options());
    let concrete = language.stages.contains(&Stage::Cst).then(|| compilation.outline(Stage::Cst).0);
    let map = SourceMap::new(sources, concrete.flatten().as_ref());
    let mut page = Page::new(&sources.files()[0].name, &map);
    page.subtitle = if options.level == Level::O0 { "-O0" } else { "-O2" }.into();
    page.subtitle.extend(options.registers.map(|count| format!(" --registers {count}")));
    page.comment = match language.name {
        "cmm" | "viper" => "//",
        "cool" | "ada" | "adacs" => "--",
        _ => ";",
    };
    (page, map)
}

/// The views from the IR to the assembly.
fn add_functions(page: &mut Page, compilation: &Compilation, mut module: Module, map: &SourceMap) {
    let (mut histories, mut unlifted) = (Histories::default(), Some(module.clone()));
    histories.record(None, &module, vec![], map);
    let owners = owners(&module, map);
    compilation.watch_passes(&mut module, &mut |pass, module, notes| {
        // Lifting is the first pass.
        if let Some(links) =
            unlifted.take().and_then(|before| links::deck(&before, module, &notes, map))
        {
            page.views.push(View::new("links", "Links", "links", vec![links.to_json()]));
        }
        histories.record(Some(pass), module, notes, map);
    });
    let mut compiled: SecondaryMap<FuncId, Option<(usize, [String; 4])>> = SecondaryMap::new();
    let decks = |watched: lectern_x64::Watched| {
        let size = watched.assembly.iter().filter(|line| line.source.1 != 0).count();
        (watched.function.id, size, Native::new(&watched, map, &[]).decks())
    };
    for (id, size, decks) in compilation.watch_native(&mut module, decks) {
        compiled[id] = Some((size, decks));
    }
    let (ids, passes): (Vec<FuncId>, Vec<String>) = histories.finish().into_iter().unzip();
    if ids.is_empty() {
        return page.views.push(View::new(
            "passes",
            "Passes",
            "passes",
            vec![notice("There is no function.")],
        ));
    }
    let decls = || ids.iter().map(|&id| &module.decls.functions[id]);
    page.functions =
        decls().map(|decl| (decl.name.clone(), map.line(decl.file, decl.line))).collect();
    page.owners = owners.into_iter().map(|owner| ids.binary_search(&owner?).ok()).collect();
    let size = |&index: &usize| compiled[ids[index]].as_ref().map(|&(size, _)| size);
    let is_warm = |index: usize| !module.decls.functions[ids[index]].is_cold;
    page.first_function =
        (0..ids.len()).max_by_key(|index| (is_warm(*index), size(index))).unwrap_or(0);
    page.first_view = page.views.len();
    page.views.push(View::new("passes", "Passes", "passes", passes));
    page.views.push(View::new("flow", "Flow", "flow", vec![]));
    let views = [
        ("select", "Select", "tiles"),
        ("schedule", "Schedule", "schedule"),
        ("color", "Registers", "color"),
        ("asm", "Assembly", "assembly"),
    ];
    for (index, (key, title, kind)) in views.into_iter().enumerate() {
        let deck = |&id: &FuncId| match &mut compiled[id] {
            Some((_, decks)) => std::mem::take(&mut decks[index]),
            None => notice(DROPPED),
        };
        page.views.push(View::new(key, title, kind, ids.iter().map(deck).collect()));
    }
}

/// For each line of the source, the function with the most instructions from it.
fn owners(module: &Module, map: &SourceMap) -> Vec<Option<FuncId>> {
    let mut best: Vec<(usize, Option<FuncId>)> = vec![];
    for body in module.functions() {
        let decl = &module.decls.functions[body.id];
        let places = body
            .values
            .values()
            .map(|inst| (file_of(&module.decls, body, inst.pos), inst.pos.line));
        let places = places.chain([(decl.file, decl.line)]).filter(|&(_, line)| line != 0);
        let mut lines: Vec<usize> =
            places.map(|(file, line)| map.lines_before(file) + line as usize - 1).collect();
        lines.sort_unstable();
        for same in lines.chunk_by(|a, b| a == b) {
            best.resize(best.len().max(same[0] + 1), (0, None));
            // The code that starts the program borrows the line of `main`.
            let weight = if Some(body.id) == module.decls.entry { 1 } else { 1 + same.len() };
            best[same[0]] = best[same[0]].max((weight, Some(body.id)));
        }
    }
    best.into_iter().map(|(_, owner)| owner).collect()
}
