//! Tells the collector where shapes, frames and globals hold pointers. Equal layouts are shared.

use cranelift_entity::SecondaryMap;
use lectern_ir::{Shape, ShapeKind, Type};
use lectern_runtime::abi::{ANY, INTERIOR, Layout, Run};
use lectern_source::with_stack;
use rustc_hash::FxHashMap;

use super::Linker;

#[derive(Default)]
pub(super) struct Layouts {
    of_shape: SecondaryMap<Shape, Option<u32>>,
    of_runs: FxHashMap<(u32, Vec<Run>), u32>,
}

impl Linker<'_> {
    pub(super) fn layout_of(&mut self, shape: Shape) -> u32 {
        self.layouts.of_shape[shape].unwrap_or_else(|| {
            let runs = self.runs_of(&[(0, shape)]);
            let size = self.decls.types.size_of(shape).min(u32::MAX.into()) as u32;
            let layout = self.add_layout(size, runs);
            *self.layouts.of_shape[shape].insert(layout)
        })
    }

    pub(super) fn globals_layout(&mut self) -> u32 {
        let placed = self
            .globals
            .iter()
            .filter_map(|(id, offset)| Some(((*offset)? as u32, self.decls.globals[id].shape)));
        let runs = self.runs_of(&placed.collect::<Vec<_>>());
        self.add_layout(0, runs)
    }

    /// The pointers in some shapes, each at its offset.
    pub(super) fn runs_of(&mut self, parts: &[(u32, Shape)]) -> Vec<Run> {
        let mut runs = vec![];
        parts.iter().for_each(|&(offset, shape)| self.add_runs(offset, shape, 1, &mut runs));
        runs
    }

    fn add_runs(&mut self, offset: u32, shape: Shape, count: u32, runs: &mut Vec<Run>) {
        let types = &self.decls.types;
        if !types.holds_traced(shape) {
            return;
        }
        with_stack(|| match types[shape] {
            ShapeKind::Array(element, length) => {
                self.add_runs(offset, element, count.saturating_mul(length), runs)
            }
            ShapeKind::Scalar(Type::Any | Type::Ref(_)) => {
                runs.push(Run { offset, count, kind: ANY })
            }
            ShapeKind::Scalar(_) if count == 1 => runs.push(Run { offset, count, kind: INTERIOR }),
            ShapeKind::Record(record) if count == 1 => {
                for &field in
                    types.ancestry(record).flat_map(|record| &types.records[record].fields)
                {
                    let field = &types.fields[field];
                    self.add_runs(offset.wrapping_add(field.offset as u32), field.shape, 1, runs);
                }
            }
            _ => runs.push(Run { offset, count, kind: self.layout_of(shape) }),
        });
    }

    pub(super) fn add_layout(&mut self, size: u32, mut runs: Vec<Run>) -> u32 {
        runs.sort_unstable_by_key(|run| run.offset);
        runs.dedup_by(|next, run| {
            let end = u64::from(run.offset) + 8 * u64::from(run.count);
            let continues = run.kind == ANY && next.kind == ANY && u64::from(next.offset) == end;
            run.count += if continues { next.count } else { 0 };
            continues
        });
        let key = (size, runs);
        self.layouts.of_runs.get(&key).copied().unwrap_or_else(|| {
            let header = Layout { size, runs: key.1.len() as u32 };
            let address =
                self.add_words(header.words().chain(key.1.iter().flat_map(|run| run.words())));
            self.layouts.of_runs.insert(key, address);
            address
        })
    }
}
