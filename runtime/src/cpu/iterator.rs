//! Every iterator of a kernel can be reversed and knows its length, which std grants only to some ranges.

/// A range of any integer type, as an iterator of exact size.
///
/// It also keeps `step_by` from dividing, which would be most of the cost of a short grid-stride loop.
#[derive(Clone)]
pub struct Counted<R>(pub R);

impl<R: Iterator> Iterator for Counted<R> {
    type Item = R::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<R::Item> {
        self.0.next()
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<R::Item> {
        self.0.nth(n)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<R: DoubleEndedIterator> DoubleEndedIterator for Counted<R> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<R::Item> {
        self.0.next_back()
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<R::Item> {
        self.0.nth_back(n)
    }
}

impl<R: Iterator> ExactSizeIterator for Counted<R> {}
