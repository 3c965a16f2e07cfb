//! Tests of the encoder and the printer against iced-x86's decoder.

use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter, Instruction, NumberBase};
use lectern_machine::Reg;

use super::encode::Encoder;
use super::print::spell;
use super::{Arg, Asm, Assembler, Cc, Form, Item, Label, Mem, Mnemonic, Size};
use crate::registers::{RCX, RSP, xmm};

fn memories() -> Vec<Arg> {
    let registers = || [None].into_iter().chain((0..16).map(|number| Some(Reg(number))));
    let pairs = registers().flat_map(|base| registers().map(move |index| (base, index)));
    let mut all = vec![];
    for (count, (base, index)) in pairs.filter(|&(_, index)| index != Some(RSP)).enumerate() {
        for displacement in
            [0, 127, 128, -128, -129].into_iter().filter(|&d| d > 0 || base.is_some())
        {
            let shift = if index.is_some() { count as u8 % 4 } else { 0 };
            all.push(Arg::Mem(Mem { base, index, shift, displacement, link: None }));
        }
    }
    all
}

/// The sizes and operand lists that a mnemonic has.
fn forms(mnemonic: Mnemonic) -> (&'static [Size], Vec<[Arg; 3]>) {
    let general: Vec<Arg> = (0..16).map(|number| Reg(number).into()).collect();
    let floats: Vec<Arg> = (0..16).map(|number| xmm(number).into()).collect();
    let (memory, small) = (memories(), [5, -3, 127].map(Arg::Imm));
    let or_memory = |registers: &[Arg]| [registers, &memory].concat();
    let none = [Arg::None];
    // Every pair of registers, and every memory operand with two registers.
    let product = |first: &[Arg], second: &[Arg], third: &[Arg]| -> Vec<[Arg; 3]> {
        let pairs = first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b)));
        let all = pairs.flat_map(|(a, b)| third.iter().map(move |&c| [a, b, c])).enumerate();
        all.filter(|(n, args)| n % 7 == 0 || !args.iter().any(|arg| matches!(arg, Arg::Mem(_))))
            .map(|p| p.1)
            .collect()
    };
    let (any, every, full) =
        (or_memory(&general), &[Size::B, Size::W, Size::L, Size::Q], &[Size::L, Size::Q]);
    let stores = [product(&any, &general, &none), product(&any, &small, &none)].concat();
    match mnemonic.row().1 {
        Form::Arithmetic(_) | Form::Move => {
            (every, [stores, product(&general, &memory, &none)].concat())
        }
        Form::Test => (every, stores),
        Form::Multiply => {
            (full, product(&general, &any, &[Arg::None, Arg::Imm(7), Arg::Imm(-70000)]))
        }
        Form::Load(_, None) => (full, product(&general, &memory, &none)),
        Form::Load(_, Some(Size::L)) => (&[Size::Q], product(&general, &any, &none)),
        Form::Load(..) | Form::ConditionalMove => (full, product(&general, &any, &none)),
        Form::Unary(_) => (full, product(&any, &none, &none)),
        Form::Shift(_) => (full, product(&any, &[Arg::Imm(3), RCX.into()], &none)),
        Form::FreeShift(_) => (full, product(&general[7..9], &any, &general)),
        Form::BitTest => (full, product(&any, &[Arg::Imm(30)], &none)),
        Form::Set => (&[Size::B], product(&any, &none, &none)),
        Form::Stack(_) => (&[Size::Q], product(&general, &none, &none)),
        Form::Transfer(..) => (&[Size::Q], product(&any, &none, &none)),
        Form::Bare(..) => (full, vec![[Arg::None; 3]]),
        Form::Scalar(_) if mnemonic != Mnemonic::FResize => {
            let two = product(&floats, &or_memory(&floats), &none);
            (full, [two, product(&floats[7..9], &floats, &or_memory(&floats))].concat())
        }
        Form::Scalar(_) | Form::Packed(_) | Form::ScalarEqual => {
            (full, product(&floats, &or_memory(&floats), &none))
        }
        Form::ScalarMove => {
            (full, [product(&floats, &memory, &none), product(&memory, &floats, &none)].concat())
        }
        Form::Convert(_, 0x2A) => (full, product(&floats, &any, &none)),
        Form::Convert(..) => (full, product(&general, &or_memory(&floats), &none)),
        Form::Avx(avx) => {
            let choices = |index: usize| match avx.operands.get(index) {
                Some(b'x' | b'y') => floats[6..10].to_vec(),
                Some(b'X' | b'Y') => or_memory(&floats),
                Some(b'M') => memory.clone(),
                Some(_) => general.clone(),
                None => none.to_vec(),
            };
            (&[Size::L], product(&choices(0), &choices(1), &choices(2)))
        }
        Form::BitMove => {
            (full, [product(&floats, &any, &none), product(&general, &floats, &none)].concat())
        }
    }
}

fn decode(bytes: &[u8]) -> Vec<Instruction> {
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().collect()
}

fn assert_decodes_as_printed(asm: &Asm, formatter: &mut GasFormatter) {
    let mut encoder = Encoder::default();
    encoder.encode(asm);
    let [decoded] = decode(&encoder.bytes)[..] else { panic!("{asm:?} is not one instruction") };
    let (mut name, mut operands) = (String::new(), String::new());
    formatter.format_mnemonic(&decoded, &mut name);
    formatter.format_all_operands(&decoded, &mut operands);
    let (our_name, our_operands) = spell(asm, |_| unreachable!());
    let our_operands = our_operands.replace(",1)", ")");
    // iced leaves out a scale of 1, adds a suffix even where only one size exists, and
    // shortens `imul $7, %eax, %eax`.
    assert!(name == our_name || name[..name.len() - 1] == our_name, "{name} for {asm:?}");
    let is_shortened = asm.mnemonic == Mnemonic::Imul && asm.args[0] == asm.args[1];
    assert!(
        our_operands == operands || is_shortened && our_operands.starts_with(&operands),
        "{operands} for {asm:?}"
    );
}

#[test]
fn every_form_decodes_as_it_prints() {
    let mut formatter = GasFormatter::new();
    let options = formatter.options_mut();
    options.set_gas_show_mnemonic_size_suffix(true);
    options.set_number_base(NumberBase::Decimal);
    options.set_signed_immediate_operands(true);
    options.set_space_after_operand_separator(true);
    for &mnemonic in Mnemonic::ALL {
        let (sizes, lists) = forms(mnemonic);
        for (count, args) in lists.into_iter().enumerate() {
            for &size in sizes {
                assert_decodes_as_printed(
                    &Asm { mnemonic, size, cc: Cc(count as u8 % 16), args },
                    &mut formatter,
                );
            }
        }
    }
    for (number, value) in
        (0..16).flat_map(|number| [128, -129, 1 << 31, i64::MIN].map(|v| (number, v)))
    {
        let args = [Reg(number).into(), Arg::Imm(value)];
        assert_decodes_as_printed(&Asm::new(Mnemonic::Mov, Size::Q, args), &mut formatter);
        assert_decodes_as_printed(&Asm::new(Mnemonic::Add, Size::L, args), &mut formatter);
    }
}

#[test]
fn jumps_reach_their_labels_and_are_short_where_they_can_be() {
    let filler = Item::Inst(Asm::new(Mnemonic::Ret, Size::L, []));
    for gap in 110..135 {
        // Each jump spans the other, so that one's growth can push the other out of reach.
        let mut items = vec![Item::Label(Label(0)), Item::Jump(Some(Cc::CARRY), Label(1))];
        items.extend(std::iter::repeat_n(filler, gap));
        items.extend([
            Item::Jump(None, Label(0)),
            Item::Label(Label(1)),
            Item::Align(32),
            Item::Label(Label(2)),
        ]);
        let code = Assembler::default().run(&items);
        let decoded = decode(&code.bytes);
        let (forward, backward) = (decoded[0], decoded[gap + 1]);
        assert_eq!(
            [forward.near_branch_target(), backward.near_branch_target()],
            [code.offsets[1].into(), 0]
        );
        assert_eq!(forward.len() + backward.len() == 4, gap <= 124);
        assert!(
            decoded[gap + 2..].iter().all(|padding| padding.mnemonic() == iced_x86::Mnemonic::Nop)
        );
        assert_eq!((code.offsets[2] % 32, code.offsets[2] as usize), (0, code.bytes.len()));
    }
}
