//! Rewrites the code for registers that were spilled. Where an instruction cannot use the slot
//! itself, a short-lived *carrier* takes the value there or back. A constant has no slot: it is
//! made again wherever it is used (Briggs, Cooper and Torczon's rematerialization).

use smallvec::SmallVec;

use crate::{Code, Op, Operand, Target, VReg};

pub(super) fn rewrite<T: Target>(code: &mut Code<T>) {
    let old = std::mem::take(&mut code.insts);
    code.insts.reserve(old.len() * 5 / 4);
    for block in code.blocks.keys() {
        let start = code.insts.len();
        for mut inst in old[code.blocks[block].insts.clone()].iter().cloned() {
            let mut loaded: SmallVec<[(VReg, VReg); 4]> = SmallVec::new();
            for index in inst.operand_range() {
                let Operand::Reg(vreg) = code.operands[index] else { continue };
                if !is_spilled(code, vreg) {
                    continue;
                }
                let known = loaded.iter().copied().find(|&(spilled, _)| spilled == vreg);
                let (_, carrier) = known.unwrap_or_else(|| {
                    let carrier = new_carrier(code, vreg);
                    let source =
                        code.vregs[vreg].constant.map_or(Operand::Any(vreg), Operand::Const);
                    let load = code.unary(Op::Move, carrier, source, inst.pos);
                    code.insts.push(load);
                    loaded.push((vreg, carrier));
                    (vreg, carrier)
                });
                code.operands[index] = Operand::Reg(carrier);
            }
            match inst.result.filter(|&result| is_spilled(code, result)) {
                Some(result) if code.vregs[result].constant.is_some() => {}
                Some(result) if matches!(inst.op, Op::Target(_)) => {
                    let carrier = new_carrier(code, result);
                    let store = code.unary(Op::Move, result, Operand::Any(carrier), inst.pos);
                    inst.result = Some(carrier);
                    code.insts.extend([inst, store]);
                }
                _ => code.insts.push(inst),
            }
        }
        code.blocks[block].insts = start..code.insts.len();
    }
}

fn is_spilled<T: Target>(code: &Code<T>, vreg: VReg) -> bool {
    code.vregs[vreg].spilled_to.is_some()
}

fn new_carrier<T: Target>(code: &mut Code<T>, spilled: VReg) -> VReg {
    let carrier = code.new_vreg(code.vregs[spilled].kind);
    code.vregs[carrier].is_carrier = true;
    carrier
}
