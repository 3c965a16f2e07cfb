//! A class of which a method's code is decoded only when it is wanted.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;

use super::input::Input;
use super::{Outline, PROPER, Reader};
use crate::{Class, Code, Method, OBJECT, Type, Version};

/// As a [`Class`], it has empty code in place of what is left for [`LazyClass::whole_method`].
pub struct LazyClass<'a> {
    class: Class,
    reader: RefCell<Reader>,
    /// By method: its `Code` attribute, and the method with that decoded.
    deferred: Vec<Option<(Input<'a>, OnceCell<Box<Method>>)>>,
}

impl<'a> LazyClass<'a> {
    /// The file must be known to have no faults.
    pub fn of(bytes: &'a [u8]) -> LazyClass<'a> {
        let mut reader = Reader { is_trusting: true, ..Reader::default() };
        let mut class = Class::new(Version::JASMIN, 0, "", OBJECT);
        let mut outline = Outline::default();
        let outcome = reader.outline(&mut Input::new(bytes), PROPER, &mut class, &mut outline);
        assert!(outcome.is_ok(), "the class file is damaged");
        let deferred = outline.methods.iter_mut().map(|method| {
            let at = method.attributes.iter().position(|(name, _)| name == "Code")?;
            Some((method.attributes.remove(at).1, OnceCell::new()))
        });
        let deferred: Vec<_> = deferred.collect();
        reader.fill(&mut class, outline);
        for (method, code) in class.methods.iter_mut().zip(&deferred) {
            method.code = code.is_some().then(Code::default);
        }
        LazyClass { class, reader: RefCell::new(reader), deferred }
    }

    pub fn whole_method(&self, index: usize) -> &Method {
        let method = &self.class.methods[index];
        let Some(Some((input, whole))) = self.deferred.get(index) else { return method };
        whole.get_or_init(|| {
            let parameters = Type::parameters(&self.class.name, method);
            let code = self.reader.borrow_mut().code(*input, parameters);
            Box::new(Method { code: Some(code), ..method.clone() })
        })
    }
}

impl From<Class> for LazyClass<'_> {
    fn from(class: Class) -> Self {
        LazyClass { class, reader: RefCell::default(), deferred: vec![] }
    }
}

impl Deref for LazyClass<'_> {
    type Target = Class;

    fn deref(&self) -> &Class {
        &self.class
    }
}
