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

fn plain_numeral(text: &str) -> Option<(i64, u8)> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_plain = text.len() <= 16
        && !digits.ends_with('.')
        && (whole == "0" || whole.starts_with(|c| c != '0'))
        && (whole.bytes().chain(fraction.bytes())).all(|byte| byte.is_ascii_digit());
    let unscaled = text.replace('.', "").parse().ok().filter(|_| is_plain)?;
    (unscaled != 0 || text == digits).then_some((unscaled, fraction.len() as u8))
}

#[test]
fn numerals_are_those_of_a_plain_parser() {
    let text = "-0.00-.5.e/:,-12345678909876543210.1234567890123456789-9.99";
    let spans = (0..=text.len() as u32).flat_map(|end| (0..=end).map(move |at| [at, end - at]));
    let spans = Vec::from_iter(spans);
    at_every_level(|| {
        let mut found = Vec::new();
        marks::numerals(text.as_bytes(), &spans, b'.', &mut found);
        for (&[start, length], numeral) in spans.iter().zip(found) {
            let part = &text[start as usize..][..length as usize];
            assert_eq!(numeral.get(), plain_numeral(part), "{part:?}");
        }
    });
}
