;; The index comes from a list that holds other kinds too.
(define entry (list 'second 1 2.5))
(display (list-ref '(a b c) (cadr entry)))
(display (substring "hello" (cadr entry) 3))
(newline)
(vector-ref (vector 1 2) (+ (cadr entry) 4))
