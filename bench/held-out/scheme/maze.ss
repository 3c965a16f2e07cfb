;; Graphs: knocks out a maze's walls with union-find, then explores it breadth first with a queue.
;; Input: the side of the maze and the number of mazes.

(define seed 3)
(define (draw bound)
  (set! seed (modulo (* seed 48271) 2147483647))
  (modulo seed bound))

(define (walls side)
  (let loop ([cell 0] [all '()])
    (if (= cell (* side side))
        (list->vector all)
        (let* ([all (if (< (remainder cell side) (- side 1)) (cons (cons cell (+ cell 1)) all) all)]
               [all (if (< cell (* side (- side 1))) (cons (cons cell (+ cell side)) all) all)])
          (loop (+ cell 1) all)))))

(define (shuffle! v)
  (do ([i (- (vector-length v) 1) (- i 1)]) ((= i 0) v)
    (let* ([j (draw (+ i 1))] [chosen (vector-ref v j)])
      (vector-set! v j (vector-ref v i))
      (vector-set! v i chosen))))

(define (make-maze side)
  (let ([parent (make-vector (* side side) #f)] [doors (make-vector (* side side) '())])
    (define (root cell)
      (let ([above (vector-ref parent cell)])
        (if above
            (let ([top (root above)]) (vector-set! parent cell top) top)
            cell)))
    (define (open! from to) (vector-set! doors from (cons to (vector-ref doors from))))
    (vector-for-each
     (lambda (wall)
       (let* ([a (root (car wall))] [b (root (cdr wall))])
         (unless (= a b)
           (vector-set! parent a b)
           (open! (car wall) (cdr wall))
           (open! (cdr wall) (car wall)))))
     (shuffle! (walls side)))
    doors))

;; The cell that is farthest from the start, and how far.
(define (farthest doors start)
  (let ([distance (make-vector (vector-length doors) #f)])
    (vector-set! distance start 0)
    (let visit ([front (list start)] [back '()] [last start])
      (cond [(pair? front)
             (let* ([cell (car front)]
                    [new (filter (lambda (next) (not (vector-ref distance next)))
                                 (vector-ref doors cell))])
               (for-each (lambda (next) (vector-set! distance next (+ (vector-ref distance cell) 1)))
                         new)
               (visit (cdr front) (append new back) cell))]
            [(pair? back) (visit (reverse back) '() last)]
            [else (values last (vector-ref distance last))]))))

(define (longest-path doors)
  (call-with-values (lambda () (farthest doors 0))
    (lambda (end _) (call-with-values (lambda () (farthest doors end)) (lambda (_ steps) steps)))))

(define side (read))
(do ([left (read) (- left 1)] [total 0 (+ total (longest-path (make-maze side)))])
    ((= left 0) (display total) (newline)))
