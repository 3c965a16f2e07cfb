//! The two instructions that stand for whole methods, written out as those methods.

use lectern_classfile::Opcode::*;
use lectern_classfile::descriptor::Signature;
use lectern_classfile::{
    Class, Code, Constant, Dynamic, JavaString, Kind, Method, OBJECT, Version, access,
};

const BUILDER: &str = "java/lang/StringBuilder";
const STRING: &str = "Ljava/lang/String;";

/// What stands in a recipe for the next argument, and for the next constant.
const ARGUMENT: u16 = 1;
const CONSTANT: u16 = 2;

/// A class with this as its one method.
fn holding(name: &str, descriptor: &str, code: Code) -> Class {
    let mut class = Class::new(Version::JASMIN, access::PUBLIC, "lectern/Generated", OBJECT);
    class.methods.push(Method::new(access::PUBLIC | access::STATIC, name, descriptor, Some(code)));
    class
}

/// None for any call site but javac's for `+` on strings.
pub(crate) fn concatenation(site: &Dynamic) -> Option<Class> {
    let (bootstrap, signature) = (&site.bootstrap.member, Signature::parse(&site.descriptor)?);
    if bootstrap.class != "java/lang/invoke/StringConcatFactory" || signature.result != Some(STRING)
    {
        return None;
    }
    let (recipe, mut constants): (Vec<u16>, _) = match (&*bootstrap.name, &site.arguments[..]) {
        ("makeConcat", []) => (signature.parameters().map(|_| ARGUMENT).collect(), [].iter()),
        ("makeConcatWithConstants", [Constant::String(recipe), constants @ ..]) => {
            (recipe.units().collect(), constants.iter())
        }
        _ => return None,
    };
    let (mut code, mut parameters, mut slot) = (Code::default(), signature.parameters(), 0);
    code.class(New, BUILDER);
    code.op(Dup);
    code.member(Invokespecial, BUILDER, "<init>", "()V");
    for piece in recipe.chunk_by(|a, b| ![a, b].iter().any(|u| matches!(**u, ARGUMENT | CONSTANT)))
    {
        let descriptor = match piece {
            [ARGUMENT] => {
                let parameter = parameters.next()?;
                code.load(Kind::of(parameter), slot);
                slot += Kind::of(parameter).slots();
                parameter
            }
            [CONSTANT] => {
                let constant = constants.next()?;
                code.constant(constant.clone());
                constant.descriptor()?
            }
            text => {
                code.string(JavaString::from_units(text.iter().copied()));
                STRING
            }
        };
        let appended = match descriptor {
            "B" | "S" => "I",
            STRING => STRING,
            _ if Kind::of(descriptor) == Kind::Reference => "Ljava/lang/Object;",
            primitive => primitive,
        };
        code.member(Invokevirtual, BUILDER, "append", &format!("({appended})L{BUILDER};"));
    }
    code.member(Invokevirtual, BUILDER, "toString", &format!("(){STRING}"));
    code.op(Areturn);
    Some(holding("concatenate", &site.descriptor, code))
}

/// `multianewarray`, as a method that takes the lengths.
pub(crate) fn nested_arrays(descriptor: &str, dimensions: u8) -> Class {
    let (mut code, lengths) = (Code::default(), u16::from(dimensions));
    // A negative length fails even behind one that is zero.
    for slot in 0..lengths {
        let fine = code.new_label();
        code.load(Kind::Int, slot);
        code.jump(Ifge, fine);
        code.load(Kind::Int, slot);
        code.new_array(descriptor, 1);
        code.op(Areturn);
        code.place(fine);
    }
    code.load(Kind::Int, 0);
    code.new_array(descriptor, 1);
    if dimensions > 1 {
        let (again, done, index) = (code.new_label(), code.new_label(), lengths);
        code.int(0);
        code.store(Kind::Int, index);
        code.place(again);
        code.load(Kind::Int, index);
        code.load(Kind::Int, 0);
        code.jump(IfIcmpge, done);
        code.op(Dup);
        code.load(Kind::Int, index);
        (1..lengths).for_each(|slot| code.load(Kind::Int, slot));
        code.new_array(&descriptor[1..], dimensions - 1);
        code.op(Aastore);
        code.increment(index, 1);
        code.jump(Goto, again);
        code.place(done);
    }
    code.op(Areturn);
    holding("newArrays", &format!("({}){descriptor}", "I".repeat(dimensions.into())), code)
}
