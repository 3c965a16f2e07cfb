(define (factorial n) (if (= n 0) 1 (* n (factorial (- n 1)))))
(display (factorial 19))
(display (factorial 20))
