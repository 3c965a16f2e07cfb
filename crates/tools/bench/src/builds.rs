//! Times builds of the generated programs, and reports how they grow with the source.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::Session;
use crate::generate::{
    FAMILIES, Family, HUGE, HUGE_FUNCTION, LARGE, ONE_FUNCTION, SIZES, Shape, Size,
};
use crate::measure::{Measure, best_of, output_of};
use crate::suites::{BUILDERS, Compiler, REQUIRED_OF_BUILDS, Target};
use crate::table::{Table, print_rows};

/// lectern's measures, by language and size.
type Measures = HashMap<[&'static str; 2], Measure>;

impl Session<'_> {
    /// Prints a table for each size, and one of growth.
    pub(crate) fn time_builds(&self) -> Result<Vec<Table>> {
        let (mut tables, mut measures) = (vec![], Measures::new());
        for size in SIZES {
            let mut table = Table::new(format!("Build time, {}", size.name), BUILDERS);
            table.required = is_ordinary(size).then_some(REQUIRED_OF_BUILDS);
            for family in FAMILIES {
                self.time_family(family, size, &mut table, &mut measures)?;
            }
            table.print(self.clock);
            tables.push(table);
        }
        self.print_growth(&measures);
        Ok(tables)
    }

    /// The languages of a family take turns with one build of their twins by each peer.
    fn time_family(
        &self,
        family: &Family,
        size: &Size,
        table: &mut Table,
        all_ours: &mut Measures,
    ) -> Result<()> {
        let languages: Vec<_> = (family.languages.iter())
            .filter(|(language, _)| self.wants(&format!("build/{language}/{}", size.name)))
            .collect();
        if languages.is_empty() {
            return Ok(());
        }
        let input = self.generate(family, size)?;
        let ours = languages.iter().map(|(language, syntax)| {
            let source = input.with_extension(syntax.extension);
            Target::Native.commands(&self.lectern, &source, &self.scratch.join(language))
        });
        let others = BUILDERS.iter().filter(|compiler| self.takes_part(compiler, size));
        let (mut builds, mut runs): (Vec<_>, Vec<_>) =
            ours.chain(self.commands_of(others, &input)).unzip();
        let measures = best_of(self.arguments.rounds, &mut builds, &input)?;

        let (twin, runs) = runs.split_last_mut().expect("tcc takes part at every size");
        let expected = output_of(twin, &input)?;
        for run in runs {
            let is_right = output_of(run, &input)?.trim_ascii() == expected.trim_ascii();
            ensure!(is_right, "{}: {run:?} and its twin differ in their output", size.name);
        }

        for ((language, _), &ours) in languages.iter().zip(&measures) {
            let mut theirs = measures[languages.len()..].iter().copied();
            let mut row = vec![Some(ours)];
            row.extend(BUILDERS.iter().map(|c| self.takes_part(c, size).then(|| theirs.next())?));
            table.add(format!("{language}/{}", size.name), row);
            all_ours.insert([language, size.name], ours);
        }
        Ok(())
    }

    fn takes_part(&self, compiler: &Compiler, size: &Size) -> bool {
        let is_able = size.shape != Shape::OneFunction || compiler.takes_long_functions();
        let is_usual = is_ordinary(size) && !self.arguments.no_build_peers;
        is_able && (is_usual || self.arguments.slow_peers || !compiler.is_peer)
    }

    fn print_growth(&self, measures: &Measures) {
        let mut rows = vec![];
        for (less, more) in [(LARGE, HUGE), (ONE_FUNCTION, HUGE_FUNCTION)] {
            for (language, _) in FAMILIES.iter().flat_map(|family| family.languages) {
                let pair = [&less, &more].map(|size| measures.get(&[language, size.name]));
                let [Some(before), Some(after)] = pair else { continue };
                rows.push(vec![
                    format!("{language}: {} / {}", more.name, less.name),
                    format!("{:.1}", after.seconds(self.clock) / before.seconds(self.clock)),
                    format!("{:.1}", after.peak_bytes as f64 / before.peak_bytes as f64),
                ]);
            }
        }
        print_rows(&["Ten times the source", "time", "memory"], &rows);
    }
}

/// Whether the peers build it in seconds.
fn is_ordinary(size: &Size) -> bool {
    size.lines <= LARGE.lines && size.shape != Shape::OneFunction
}
