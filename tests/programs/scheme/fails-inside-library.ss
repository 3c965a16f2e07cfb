(define names '((a . 1) b))
(display (assq 'a names))
(assq 'c names)
