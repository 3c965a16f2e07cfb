//! The tables in which `Character` looks up what is not ASCII. The facts are those of Rust's `char`.

/// Runs of UTF-16 units that have one value, each as its first unit and the value, two bytes apiece
/// and high byte first. `which` is one of the constants in `Character.java`.
pub(crate) fn table(which: i64) -> Vec<u8> {
    let property: fn(char) -> u16 = match which {
        0 => |c| distance(c, c.to_uppercase()),
        1 => |c| distance(c, c.to_lowercase()),
        _ => |c| {
            let is_letter = c.is_alphabetic() && !c.is_numeric();
            u16::from(is_letter)
                | u16::from(c.is_uppercase()) << 1
                | u16::from(c.is_lowercase()) << 2
        },
    };
    let (mut table, mut previous) = (vec![], None);
    for unit in 0..=u16::MAX {
        let value = char::from_u32(unit.into()).map_or(0, property);
        if previous.replace(value) != Some(value) {
            table.extend([unit, value].into_iter().flat_map(u16::to_be_bytes));
        }
    }
    table
}

/// From a character to its other case, if that is a single character.
fn distance(from: char, mut to: impl ExactSizeIterator<Item = char>) -> u16 {
    let is_single = to.len() == 1;
    to.next().filter(|_| is_single).map_or(0, |to| (to as u16).wrapping_sub(from as u16))
}
