;; Vectors.

(define-inline (vector . items) (list->vector items))

;; A vector of what `f` gives for each index.
(define-inline (%tabulate size f)
  (let ([result (%new-vector size)])
    (do ([i 0 (+ i 1)]) ((>= i size) result)
      (%initialize! result i (f i)))))

(define-inline (make-vector size) (make-vector size 0))
(define-inline (make-vector size fill)
  (%expect-size size)
  (%tabulate size (lambda (i) fill)))

;; As in the literal `#5(1 2)`.
(define (%pad-vector given size)
  (let ([last (- (vector-length given) 1)])
    (%tabulate size (lambda (i) (if (< last 0) 0 (vector-ref given (min i last)))))))

(define-inline (list->vector list)
  (let ([result (%new-vector (length list))])
    (do ([i 0 (+ i 1)] [rest list (cdr rest)]) ((not (pair? rest)) result)
      (%initialize! result i (car rest)))))

(define-inline (vector->list v) (vector->list v 0))
(define-inline (vector->list v start) (vector->list v start (vector-length v)))
(define-inline (vector->list v start end)
  (%expect-range start end (vector-length v))
  (do ([i (- (%fixnum end) 1) (- i 1)] [result '() (cons (vector-ref v i) result)])
      ((< i start) result)))

(define-inline (vector-copy v) (vector-copy v 0))
(define-inline (vector-copy v start) (vector-copy v start (vector-length v)))
(define-inline (vector-copy v start end)
  (%expect-range start end (vector-length v))
  (%tabulate (- (%fixnum end) (%fixnum start)) (lambda (i) (vector-ref v (+ start i)))))

(define-inline (vector-fill! v fill) (vector-fill! v fill 0))
(define-inline (vector-fill! v fill start) (vector-fill! v fill start (vector-length v)))
(define-inline (vector-fill! v fill start end)
  (%expect-range start end (vector-length v))
  (do ([i (%fixnum start) (+ i 1)]) ((>= i end))
    (vector-set! v i fill)))

(define-inline (vector-map f v) (%tabulate (vector-length v) (lambda (i) (f (vector-ref v i)))))
(define (vector-map f first . more)
  (let ([vectors (cons first more)])
    (%tabulate (%shortest vectors) (lambda (i) (%apply f (%column vectors i))))))

(define-inline (vector-for-each f v)
  (do ([i 0 (+ i 1)]) ((>= i (vector-length v)))
    (f (vector-ref v i))))
(define (vector-for-each f first . more)
  (let* ([vectors (cons first more)] [size (%shortest vectors)])
    (do ([i 0 (+ i 1)]) ((>= i size))
      (%apply f (%column vectors i)))))

(define-inline (%shortest vectors)
  (%fold (lambda (least v) (min least (vector-length v))) (vector-length (car vectors)) vectors))

(define-inline (%column vectors i) (map (lambda (v) (vector-ref v i)) vectors))
