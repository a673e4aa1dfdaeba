//! Shapes in well-known binary, for the tests and the fuzzer.

/// A shape of type `code`, then each of `counts`, then `numbers`.
pub(crate) fn shape(is_big: bool, code: u32, counts: &[u32], numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![u8::from(!is_big)];
    for word in [code].iter().chain(counts) {
        bytes.extend(if is_big {
            word.to_be_bytes()
        } else {
            word.to_le_bytes()
        });
    }
    for number in numbers {
        bytes.extend(if is_big {
            number.to_be_bytes()
        } else {
            number.to_le_bytes()
        });
    }
    bytes
}

pub(crate) fn point(x: f64, y: f64) -> Vec<u8> {
    shape(false, 1, &[], &[x, y])
}

pub(crate) fn line(vertices: &[[f64; 2]]) -> Vec<u8> {
    shape(false, 2, &[vertices.len() as u32], vertices.as_flattened())
}

/// It closes the ring.
pub(crate) fn polygon(ring: &[[f64; 2]]) -> Vec<u8> {
    let closed = [ring, &ring[..1]].concat();
    shape(false, 3, &[1, closed.len() as u32], closed.as_flattened())
}

pub(crate) fn collection(code: u32, members: &[Vec<u8>]) -> Vec<u8> {
    [
        shape(true, code, &[members.len() as u32], &[]),
        members.concat(),
    ]
    .concat()
}
