//! Numbers for the shapes that heap objects have, which make a class test a range test.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::{Record, Shape, ShapeKind, Types};

/// Records are numbered in preorder, so a record and its heirs are consecutive; vectors follow.
/// No object has number 0.
pub struct Classes {
    ranges: SecondaryMap<Shape, Range<u32>>,
    shapes: Vec<Shape>,
}

impl Classes {
    pub fn new(types: &Types) -> Classes {
        let mut heirs: SecondaryMap<Record, Vec<Record>> = SecondaryMap::new();
        let mut stack = vec![];
        for (record, data) in types.records.iter().rev() {
            data.parent.map_or(&mut stack, |parent| &mut heirs[parent]).push(record);
        }
        let mut shapes = vec![];
        while let Some(record) = stack.pop() {
            shapes.push(types.records[record].shape);
            stack.extend(&heirs[record]);
        }
        shapes.extend(types.shapes().filter(|&shape| matches!(types[shape], ShapeKind::Vector(_))));

        let mut ranges: SecondaryMap<Shape, Range<u32>> = SecondaryMap::new();
        for (index, &shape) in shapes.iter().enumerate().rev() {
            let number = index as u32 + 1;
            ranges[shape] = number..ranges[shape].end.max(number + 1);
            if let ShapeKind::Record(record) = types[shape]
                && let Some(parent) = types.records[record].parent
            {
                let parent = types.records[parent].shape;
                ranges[parent].end = ranges[parent].end.max(ranges[shape].end);
            }
        }
        Classes { ranges, shapes }
    }

    pub fn number(&self, shape: Shape) -> u32 {
        self.ranges[shape].start
    }

    /// The numbers of a shape and its heirs. An interface's members are not among them.
    pub fn range(&self, shape: Shape) -> Range<u32> {
        self.ranges[shape].clone()
    }

    pub fn shape(&self, number: u32) -> Shape {
        self.shapes[number as usize - 1]
    }

    /// Every number in use.
    pub fn all(&self) -> Range<u32> {
        1..self.shapes.len() as u32 + 1
    }
}
