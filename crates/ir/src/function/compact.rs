//! Closes the gaps that passes leave in a function's tables. A large program then takes less
//! memory, and each later pass reads less of it.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};

use super::Function;
use crate::analysis::Cfg;

/// The gaps in a smaller function cost less than closing them.
const FEWEST_VALUES: usize = 400;

impl Function {
    /// Drops unused values and unreached blocks, if they are many. The rest keep their order, but
    /// get new handles.
    pub fn compact(&mut self) {
        debug_assert!(!self.needs_sweep);
        let listed = self.blocks.values().map(|block| block.params.len() + block.insts.len());
        if self.values.len() < FEWEST_VALUES.max(listed.sum::<usize>() * 3 / 2) {
            return;
        }
        let (mut used, mut reached) = (EntitySet::new(), EntitySet::new());
        for block in Cfg::new(self).order {
            reached.insert(block);
            let data = &self[block];
            let operands = data.insts.iter().flat_map(|&inst| &self[inst].args);
            let passed = data.edges.iter().flat_map(|edge| &edge.args);
            used.extend(
                data.params.iter().chain(&data.insts).chain(operands).chain(passed).copied(),
            );
        }
        let (values, blocks) = (keep(&mut self.values, &used), keep(&mut self.blocks, &reached));
        for inst in self.values.values_mut() {
            inst.block = blocks[inst.block];
            inst.args.iter_mut().for_each(|arg| *arg = values[*arg]);
        }
        for data in self.blocks.values_mut() {
            data.params.iter_mut().chain(&mut data.insts).for_each(|it| *it = values[*it]);
            for edge in &mut data.edges {
                edge.target = blocks[edge.target];
                edge.args.iter_mut().for_each(|arg| *arg = values[*arg]);
            }
        }
        self.constants.retain(|_, value| used.contains(std::mem::replace(value, values[*value])));
    }
}

/// Leaves only some entries in a table, and gives their new handles.
fn keep<K: EntityRef, V>(table: &mut PrimaryMap<K, V>, kept: &EntitySet<K>) -> SecondaryMap<K, K> {
    let mut handles = SecondaryMap::with_default(K::new(0));
    handles.resize(table.len());
    let old = std::mem::replace(table, PrimaryMap::with_capacity(kept.iter().count()));
    for (handle, entry) in old.into_iter().filter(|&(handle, _)| kept.contains(handle)) {
        handles[handle] = table.push(entry);
    }
    handles
}
