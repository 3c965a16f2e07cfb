(define-record-type point (make-point x y) point? (x point-x) (y point-y))

(define (make-counter step)
  (let ([count 0])
    (lambda ()
      (set! count (+ count step))
      count)))

(define (sum-list items depth)
  (if (null? items)
      0
      (let ([head (car items)])
        (+ head (sum-list (cdr items) (+ depth 1))))))

(define tick (make-counter 5))
(define mixed (list 1 "two" 'three #\4 5.5 (vector 6 #t) (make-point 7 8) '(9 . 10)))
(define ring (list 1 2 3))
(set-cdr! (cddr ring) ring)
(tick)
(display (sum-list '(10 20 30) 0))
(newline)
(display (sum-list mixed (tick)))
