use super::{SIZES, at_every_level, numbers};
use crate::{ByteArrays, marks};

#[test]
fn marks_are_where_a_plain_search_finds_them() {
    at_every_level(|| {
        for (size, width) in SIZES.into_iter().flat_map(|size| [(size, 1), (size, 4)]) {
            let text = Vec::from_iter(numbers(size, width).into_iter().map(|n| n as u8));
            let mut masks = Vec::new();
            marks::find(&text, [0, 1, 2, 3], &mut masks);
            for byte in 0..4 {
                let mut found = Vec::new();
                let masks = Vec::from_iter(masks.iter().map(|masks| masks[byte as usize]));
                marks::positions(&masks, 0, &mut found);
                let expected = (0..size as u32).filter(|&at| text[at as usize] == byte);
                assert_eq!(found, Vec::from_iter(expected));
            }
        }
    });
}

#[test]
fn spans_give_the_views_that_pushing_gives() {
    let text = "0123456789abcdefghijklmnopqrstuvwxyzé";
    let spans = Vec::from_iter((0..=36).flat_map(|at| [[0, at], [at, 38 - at]]));
    let (mut extended, mut pushed) = (ByteArrays::new(), ByteArrays::new());
    extended.extend_from_spans(text, &spans).unwrap();
    for [start, length] in spans {
        (pushed.push_str(&text[start as usize..][..length as usize])).unwrap();
    }
    for span in [[0, 37], [37, 1], [0, 39], [u32::MAX, 1]] {
        assert!(extended.extend_from_spans(text, &[[0, 1], span]).is_err());
    }
    assert_eq!(extended.as_ref().views(), pushed.as_ref().views());
    assert_eq!(extended, pushed);
}
