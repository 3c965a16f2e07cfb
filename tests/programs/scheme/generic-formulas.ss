;; Formulas whose operands may be fixnums or flonums, with effects between their operations.
(define (show x) (display x) (display " ") x)

(define (mix x y)
  (show (remainder (+ (* x 31) (- y (* x x))) 7))
  (show (+ (* x 2) (show y)))
  (show (< (+ x 1) (* y y)))
  (show (+ 1 (+ x (+ y (+ x (+ y (+ x (* y y))))))))
  (newline))

(for-each mix '(3 3.0 -5 4) '(4 4 2.0 -9))

(for-each (lambda (a b)
            (for-each (lambda (divide) (show (divide a b))) (list quotient remainder modulo))
            (newline))
          '(-4.0 -1.0 1.0 4 1e300 -7 -7)
          '(2 2 -2 -2.0 7.0 2.0 2))
