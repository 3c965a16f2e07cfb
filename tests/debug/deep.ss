(define (bottom count last)
  (if (> count 0)
      (bottom (- count 1) (cons count last))
      (vector-ref last 0)))

(define (dive depth)
  (if (= depth 0)
      (vector (bottom 200000 '()))
      (vector depth (dive (- depth 1)))))

(display (dive 3000))
