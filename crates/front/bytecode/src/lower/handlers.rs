//! Exception handlers. The IR has one handler at a time, so each list of those in force gets a
//! *landing*: a block that tests the exception's class against them in turn.

use lectern_ir::{Block, Opcode, Type};

use super::Lowerer;
use super::flow::Body;
use crate::program::{ClassId, THROWABLE};

/// The classes that the handlers in force catch, in order, each with its block. None is any class.
pub(super) type Catches = Vec<(Option<ClassId>, Block)>;

impl Lowerer<'_, '_> {
    pub(super) fn landing(&mut self, body: &mut Body, at: usize) -> Option<Block> {
        let mut catches = Catches::new();
        for handler in &body.code.handlers {
            let covers = (body.position(handler.start)..body.position(handler.end)).contains(&at);
            let Some(&block) = body.blocks.get(&body.position(handler.target)).filter(|_| covers)
            else {
                continue;
            };
            match handler.class.as_ref().filter(|&name| name != THROWABLE) {
                Some(name) => catches.extend(self.program.load(name).map(|id| (Some(id), block))),
                None => {
                    catches.push((None, block));
                    break;
                }
            }
        }
        let needed = Some(catches).filter(|catches| !catches.is_empty());
        needed.map(|catches| *body.landings.entry(catches).or_insert_with(|| self.b.new_block()))
    }

    pub(super) fn land(&mut self, landing: Block, catches: &Catches) {
        self.b.switch_to(landing);
        let thrown = self.b.op(Opcode::Caught, Type::Any, &[]);
        self.here.stack = vec![thrown];
        for &(class, block) in catches {
            let enter = |this: &mut Self| {
                let edge = this.edge(block);
                this.b.jump(edge);
            };
            let Some(class) = class else { return enter(self) };
            let fits = self.is_instance(thrown, class);
            self.leave_if(fits, enter);
        }
        self.b.raise(thrown);
    }
}
