//! The instruction set: one row an opcode, which every other module reads.

/// What follows an opcode, in a class file and in text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// No operand, but the opcode implies this local slot, as `iload_2` does.
    Slot(u8),
    Local,
    Increment,
    Byte,
    Short,
    /// A pool index of one byte, for `ldc`.
    Constant,
    WideConstant,
    Branch,
    FarBranch,
    Table,
    Lookup,
    Field,
    Method,
    InterfaceMethod,
    CallSite,
    Class,
    Primitive,
    MultiArray,
}

/// The prefix that doubles the operands of a load, a store, `ret` or `iinc`.
pub(crate) const WIDE: u8 = 196;

/// An effect is `POPPED>PUSHED`, deepest value first, or `*` where it depends on the operand or
/// on the stack. `I J F D` are as in descriptors, `A` is any reference and `N` is null. A small
/// letter is an array of that element, and `x` is any array.
macro_rules! opcodes {
    ($($name:ident $byte:literal $mnemonic:literal $form:ident $(($slot:literal))? $effect:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode { $($name = $byte),* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            pub fn from_byte(byte: u8) -> Option<Opcode> {
                match byte { $($byte => Some(Opcode::$name),)* _ => None }
            }

            pub(crate) fn from_mnemonic(mnemonic: &str) -> Option<Opcode> {
                match mnemonic { $($mnemonic => Some(Opcode::$name),)* _ => None }
            }

            pub fn mnemonic(self) -> &'static str {
                match self { $(Opcode::$name => $mnemonic),* }
            }

            pub fn form(self) -> Form {
                match self { $(Opcode::$name => Form::$form $(($slot))?),* }
            }

            /// The letters of what is popped and of what is pushed, if they are always the same.
            pub(crate) fn effect(self) -> Option<(&'static [u8], &'static [u8])> {
                match self { $(Opcode::$name => const { split_effect($effect.as_bytes()) }),* }
            }
        }
    };
}

const fn split_effect(effect: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut at = 0;
    while at < effect.len() {
        if effect[at] == b'>' {
            return Some((effect.split_at(at).0, effect.split_at(at + 1).1));
        }
        at += 1;
    }
    None
}

opcodes! {
    Nop               0 "nop"             Plain           ">";
    AconstNull        1 "aconst_null"     Plain           ">N";
    IconstM1          2 "iconst_m1"       Plain           ">I";
    Iconst0           3 "iconst_0"        Plain           ">I";
    Iconst1           4 "iconst_1"        Plain           ">I";
    Iconst2           5 "iconst_2"        Plain           ">I";
    Iconst3           6 "iconst_3"        Plain           ">I";
    Iconst4           7 "iconst_4"        Plain           ">I";
    Iconst5           8 "iconst_5"        Plain           ">I";
    Lconst0           9 "lconst_0"        Plain           ">J";
    Lconst1          10 "lconst_1"        Plain           ">J";
    Fconst0          11 "fconst_0"        Plain           ">F";
    Fconst1          12 "fconst_1"        Plain           ">F";
    Fconst2          13 "fconst_2"        Plain           ">F";
    Dconst0          14 "dconst_0"        Plain           ">D";
    Dconst1          15 "dconst_1"        Plain           ">D";
    Bipush           16 "bipush"          Byte            ">I";
    Sipush           17 "sipush"          Short           ">I";
    Ldc              18 "ldc"             Constant        "*";
    LdcW             19 "ldc_w"           WideConstant    "*";
    Ldc2W            20 "ldc2_w"          WideConstant    "*";
    Iload            21 "iload"           Local           ">I";
    Lload            22 "lload"           Local           ">J";
    Fload            23 "fload"           Local           ">F";
    Dload            24 "dload"           Local           ">D";
    Aload            25 "aload"           Local           ">A";
    Iload0           26 "iload_0"         Slot(0)         ">I";
    Iload1           27 "iload_1"         Slot(1)         ">I";
    Iload2           28 "iload_2"         Slot(2)         ">I";
    Iload3           29 "iload_3"         Slot(3)         ">I";
    Lload0           30 "lload_0"         Slot(0)         ">J";
    Lload1           31 "lload_1"         Slot(1)         ">J";
    Lload2           32 "lload_2"         Slot(2)         ">J";
    Lload3           33 "lload_3"         Slot(3)         ">J";
    Fload0           34 "fload_0"         Slot(0)         ">F";
    Fload1           35 "fload_1"         Slot(1)         ">F";
    Fload2           36 "fload_2"         Slot(2)         ">F";
    Fload3           37 "fload_3"         Slot(3)         ">F";
    Dload0           38 "dload_0"         Slot(0)         ">D";
    Dload1           39 "dload_1"         Slot(1)         ">D";
    Dload2           40 "dload_2"         Slot(2)         ">D";
    Dload3           41 "dload_3"         Slot(3)         ">D";
    Aload0           42 "aload_0"         Slot(0)         ">A";
    Aload1           43 "aload_1"         Slot(1)         ">A";
    Aload2           44 "aload_2"         Slot(2)         ">A";
    Aload3           45 "aload_3"         Slot(3)         ">A";
    Iaload           46 "iaload"          Plain           "iI>I";
    Laload           47 "laload"          Plain           "jI>J";
    Faload           48 "faload"          Plain           "fI>F";
    Daload           49 "daload"          Plain           "dI>D";
    Aaload           50 "aaload"          Plain           "*";
    Baload           51 "baload"          Plain           "bI>I";
    Caload           52 "caload"          Plain           "cI>I";
    Saload           53 "saload"          Plain           "sI>I";
    Istore           54 "istore"          Local           "I>";
    Lstore           55 "lstore"          Local           "J>";
    Fstore           56 "fstore"          Local           "F>";
    Dstore           57 "dstore"          Local           "D>";
    Astore           58 "astore"          Local           "A>";
    Istore0          59 "istore_0"        Slot(0)         "I>";
    Istore1          60 "istore_1"        Slot(1)         "I>";
    Istore2          61 "istore_2"        Slot(2)         "I>";
    Istore3          62 "istore_3"        Slot(3)         "I>";
    Lstore0          63 "lstore_0"        Slot(0)         "J>";
    Lstore1          64 "lstore_1"        Slot(1)         "J>";
    Lstore2          65 "lstore_2"        Slot(2)         "J>";
    Lstore3          66 "lstore_3"        Slot(3)         "J>";
    Fstore0          67 "fstore_0"        Slot(0)         "F>";
    Fstore1          68 "fstore_1"        Slot(1)         "F>";
    Fstore2          69 "fstore_2"        Slot(2)         "F>";
    Fstore3          70 "fstore_3"        Slot(3)         "F>";
    Dstore0          71 "dstore_0"        Slot(0)         "D>";
    Dstore1          72 "dstore_1"        Slot(1)         "D>";
    Dstore2          73 "dstore_2"        Slot(2)         "D>";
    Dstore3          74 "dstore_3"        Slot(3)         "D>";
    Astore0          75 "astore_0"        Slot(0)         "A>";
    Astore1          76 "astore_1"        Slot(1)         "A>";
    Astore2          77 "astore_2"        Slot(2)         "A>";
    Astore3          78 "astore_3"        Slot(3)         "A>";
    Iastore          79 "iastore"         Plain           "iII>";
    Lastore          80 "lastore"         Plain           "jIJ>";
    Fastore          81 "fastore"         Plain           "fIF>";
    Dastore          82 "dastore"         Plain           "dID>";
    Aastore          83 "aastore"         Plain           "aIA>";
    Bastore          84 "bastore"         Plain           "bII>";
    Castore          85 "castore"         Plain           "cII>";
    Sastore          86 "sastore"         Plain           "sII>";
    Pop              87 "pop"             Plain           "*";
    Pop2             88 "pop2"            Plain           "*";
    Dup              89 "dup"             Plain           "*";
    DupX1            90 "dup_x1"          Plain           "*";
    DupX2            91 "dup_x2"          Plain           "*";
    Dup2             92 "dup2"            Plain           "*";
    Dup2X1           93 "dup2_x1"         Plain           "*";
    Dup2X2           94 "dup2_x2"         Plain           "*";
    Swap             95 "swap"            Plain           "*";
    Iadd             96 "iadd"            Plain           "II>I";
    Ladd             97 "ladd"            Plain           "JJ>J";
    Fadd             98 "fadd"            Plain           "FF>F";
    Dadd             99 "dadd"            Plain           "DD>D";
    Isub            100 "isub"            Plain           "II>I";
    Lsub            101 "lsub"            Plain           "JJ>J";
    Fsub            102 "fsub"            Plain           "FF>F";
    Dsub            103 "dsub"            Plain           "DD>D";
    Imul            104 "imul"            Plain           "II>I";
    Lmul            105 "lmul"            Plain           "JJ>J";
    Fmul            106 "fmul"            Plain           "FF>F";
    Dmul            107 "dmul"            Plain           "DD>D";
    Idiv            108 "idiv"            Plain           "II>I";
    Ldiv            109 "ldiv"            Plain           "JJ>J";
    Fdiv            110 "fdiv"            Plain           "FF>F";
    Ddiv            111 "ddiv"            Plain           "DD>D";
    Irem            112 "irem"            Plain           "II>I";
    Lrem            113 "lrem"            Plain           "JJ>J";
    Frem            114 "frem"            Plain           "FF>F";
    Drem            115 "drem"            Plain           "DD>D";
    Ineg            116 "ineg"            Plain           "I>I";
    Lneg            117 "lneg"            Plain           "J>J";
    Fneg            118 "fneg"            Plain           "F>F";
    Dneg            119 "dneg"            Plain           "D>D";
    Ishl            120 "ishl"            Plain           "II>I";
    Lshl            121 "lshl"            Plain           "JI>J";
    Ishr            122 "ishr"            Plain           "II>I";
    Lshr            123 "lshr"            Plain           "JI>J";
    Iushr           124 "iushr"           Plain           "II>I";
    Lushr           125 "lushr"           Plain           "JI>J";
    Iand            126 "iand"            Plain           "II>I";
    Land            127 "land"            Plain           "JJ>J";
    Ior             128 "ior"             Plain           "II>I";
    Lor             129 "lor"             Plain           "JJ>J";
    Ixor            130 "ixor"            Plain           "II>I";
    Lxor            131 "lxor"            Plain           "JJ>J";
    Iinc            132 "iinc"            Increment       ">";
    I2l             133 "i2l"             Plain           "I>J";
    I2f             134 "i2f"             Plain           "I>F";
    I2d             135 "i2d"             Plain           "I>D";
    L2i             136 "l2i"             Plain           "J>I";
    L2f             137 "l2f"             Plain           "J>F";
    L2d             138 "l2d"             Plain           "J>D";
    F2i             139 "f2i"             Plain           "F>I";
    F2l             140 "f2l"             Plain           "F>J";
    F2d             141 "f2d"             Plain           "F>D";
    D2i             142 "d2i"             Plain           "D>I";
    D2l             143 "d2l"             Plain           "D>J";
    D2f             144 "d2f"             Plain           "D>F";
    I2b             145 "i2b"             Plain           "I>I";
    I2c             146 "i2c"             Plain           "I>I";
    I2s             147 "i2s"             Plain           "I>I";
    Lcmp            148 "lcmp"            Plain           "JJ>I";
    Fcmpl           149 "fcmpl"           Plain           "FF>I";
    Fcmpg           150 "fcmpg"           Plain           "FF>I";
    Dcmpl           151 "dcmpl"           Plain           "DD>I";
    Dcmpg           152 "dcmpg"           Plain           "DD>I";
    Ifeq            153 "ifeq"            Branch          "I>";
    Ifne            154 "ifne"            Branch          "I>";
    Iflt            155 "iflt"            Branch          "I>";
    Ifge            156 "ifge"            Branch          "I>";
    Ifgt            157 "ifgt"            Branch          "I>";
    Ifle            158 "ifle"            Branch          "I>";
    IfIcmpeq        159 "if_icmpeq"       Branch          "II>";
    IfIcmpne        160 "if_icmpne"       Branch          "II>";
    IfIcmplt        161 "if_icmplt"       Branch          "II>";
    IfIcmpge        162 "if_icmpge"       Branch          "II>";
    IfIcmpgt        163 "if_icmpgt"       Branch          "II>";
    IfIcmple        164 "if_icmple"       Branch          "II>";
    IfAcmpeq        165 "if_acmpeq"       Branch          "AA>";
    IfAcmpne        166 "if_acmpne"       Branch          "AA>";
    Goto            167 "goto"            Branch          ">";
    Jsr             168 "jsr"             Branch          "*";
    Ret             169 "ret"             Local           "*";
    Tableswitch     170 "tableswitch"     Table           "I>";
    Lookupswitch    171 "lookupswitch"    Lookup          "I>";
    Ireturn         172 "ireturn"         Plain           "I>";
    Lreturn         173 "lreturn"         Plain           "J>";
    Freturn         174 "freturn"         Plain           "F>";
    Dreturn         175 "dreturn"         Plain           "D>";
    Areturn         176 "areturn"         Plain           "A>";
    Return          177 "return"          Plain           ">";
    Getstatic       178 "getstatic"       Field           "*";
    Putstatic       179 "putstatic"       Field           "*";
    Getfield        180 "getfield"        Field           "*";
    Putfield        181 "putfield"        Field           "*";
    Invokevirtual   182 "invokevirtual"   Method          "*";
    Invokespecial   183 "invokespecial"   Method          "*";
    Invokestatic    184 "invokestatic"    Method          "*";
    Invokeinterface 185 "invokeinterface" InterfaceMethod "*";
    Invokedynamic   186 "invokedynamic"   CallSite        "*";
    New             187 "new"             Class           "*";
    Newarray        188 "newarray"        Primitive       "*";
    Anewarray       189 "anewarray"       Class           "*";
    Arraylength     190 "arraylength"     Plain           "x>I";
    Athrow          191 "athrow"          Plain           "*";
    Checkcast       192 "checkcast"       Class           "*";
    Instanceof      193 "instanceof"      Class           "*";
    Monitorenter    194 "monitorenter"    Plain           "A>";
    Monitorexit     195 "monitorexit"     Plain           "A>";
    Multianewarray  197 "multianewarray"  MultiArray      "*";
    Ifnull          198 "ifnull"          Branch          "A>";
    Ifnonnull       199 "ifnonnull"       Branch          "A>";
    GotoW           200 "goto_w"          FarBranch       ">";
    JsrW            201 "jsr_w"           FarBranch       "*";
}

impl Opcode {
    /// The branch that is taken exactly when this conditional one is not.
    pub fn negated(self) -> Option<Opcode> {
        match self as u8 {
            byte @ 153..=166 => Opcode::from_byte(((byte + 1) ^ 1) - 1),
            byte @ 198..=199 => Opcode::from_byte(byte ^ 1),
            _ => None,
        }
    }

    pub fn is_return(self) -> bool {
        (Opcode::Ireturn as u8..=Opcode::Return as u8).contains(&(self as u8))
    }

    pub fn calls_subroutine(self) -> bool {
        matches!(self, Opcode::Jsr | Opcode::JsrW)
    }

    /// Whether control can pass straight on to the next instruction.
    pub fn falls_through(self) -> bool {
        use Opcode::*;
        !self.is_return()
            && !matches!(
                self,
                Goto | GotoW | Jsr | JsrW | Ret | Tableswitch | Lookupswitch | Athrow
            )
    }

    /// The opcode some rows further down, within a family such as the five loads.
    pub(crate) fn plus(self, rows: u8) -> Opcode {
        Opcode::from_byte(self as u8 + rows).expect("a family of opcodes has no gaps")
    }
}

/// The five kinds of value that have instructions of their own, in the table's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// The kind that holds a value of a field descriptor.
    pub fn of(descriptor: &str) -> Kind {
        match descriptor.as_bytes().first() {
            Some(b'J') => Kind::Long,
            Some(b'F') => Kind::Float,
            Some(b'D') => Kind::Double,
            Some(b'L' | b'[') => Kind::Reference,
            _ => Kind::Int,
        }
    }

    pub fn slots(self) -> u16 {
        if matches!(self, Kind::Long | Kind::Double) { 2 } else { 1 }
    }

    /// This kind's member of a family, given the `int` one: `Kind::Long.variant(Iadd)` is `Ladd`.
    pub fn variant(self, for_int: Opcode) -> Opcode {
        for_int.plus(self as u8)
    }
}

/// The element type of `newarray`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Primitive {
    pub code: u8,
    pub name: &'static str,
    pub descriptor: &'static str,
}

impl Primitive {
    pub const ALL: &[Primitive] = &[
        Primitive { code: 4, name: "boolean", descriptor: "Z" },
        Primitive { code: 5, name: "char", descriptor: "C" },
        Primitive { code: 6, name: "float", descriptor: "F" },
        Primitive { code: 7, name: "double", descriptor: "D" },
        Primitive { code: 8, name: "byte", descriptor: "B" },
        Primitive { code: 9, name: "short", descriptor: "S" },
        Primitive { code: 10, name: "int", descriptor: "I" },
        Primitive { code: 11, name: "long", descriptor: "J" },
    ];

    pub fn of(descriptor: &str) -> Option<&'static Primitive> {
        Primitive::ALL.iter().find(|primitive| primitive.descriptor == descriptor)
    }
}
