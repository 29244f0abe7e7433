//! Finding out whether templates look at certain values. A value is known by its origin, which copies keep.

use foldhash::HashSet;

use crate::diagnostic::source::Span;
use crate::template::{Data, Value};
use crate::util::limits;

#[derive(Default)]
pub(crate) struct Watch {
    /// The origins that nothing has looked at yet.
    pub(crate) unseen: HashSet<Span>,
    steps: usize,
}

impl Watch {
    #[inline]
    pub(crate) fn see(&mut self, value: &Value) {
        if !self.unseen.is_empty() {
            self.unseen.remove(&value.origin);
        }
    }

    /// Sees a value and all that is in it.
    #[inline]
    pub(crate) fn see_all(&mut self, value: &Value) {
        if !self.unseen.is_empty() {
            self.see_inside(value);
        }
    }

    /// It keeps no stack and passes each collection once, since a function may well take a map that holds itself.
    fn see_inside(&mut self, value: &Value) {
        self.see(value);
        if !matches!(value.data, Data::Map(_) | Data::List(_)) {
            return;
        }
        let (mut waiting, mut passed) = (vec![value.clone()], HashSet::default());
        while let Some(value) = waiting.pop() {
            // Watching must not make a chart fail, so once it is too dear it takes everything as seen.
            self.steps += 1;
            if self.steps > limits::TEMPLATE_STEPS {
                self.unseen.clear();
                break;
            }
            self.see(&value);
            match &value.data {
                Data::Map(map) if passed.insert(std::rc::Rc::as_ptr(map).addr()) => {
                    waiting.extend(map.unordered_entries().into_iter().map(|(_, value)| value));
                }
                Data::List(list) if passed.insert(std::rc::Rc::as_ptr(list).addr()) => {
                    waiting.extend(list.items().iter().cloned());
                }
                _ => {}
            }
        }
    }
}
