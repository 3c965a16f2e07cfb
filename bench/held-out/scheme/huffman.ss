;; Huffman coding with tagged lists: builds the tree for a text, encodes the text as a list of bits,
;; and decodes it again. Input: length of the text and number of rounds.

(define (make-text size seed)
  (let ([text (make-string size)] [letters "eeeeeetttttaaaaooooiiinnnssshhrrdlcumwfgypb     ,."])
    (do ([i 0 (+ i 1)] [seed seed (modulo (* seed 48271) 2147483647)]) ((= i size) text)
      (string-set! text i (string-ref letters (modulo seed (string-length letters)))))))

(define (leaf letter weight) (list 'leaf weight letter))
(define (fork left right) (list 'fork (+ (weight left) (weight right)) left right))
(define (leaf? tree) (eq? (car tree) 'leaf))
(define weight cadr)
(define letter caddr)
(define left caddr)
(define right cadddr)

(define (insert tree trees)
  (if (or (null? trees) (< (weight tree) (weight (car trees))))
      (cons tree trees)
      (cons (car trees) (insert tree (cdr trees)))))

(define (leaves letters)
  (let ([counts (make-vector 128 0)])
    (for-each (lambda (c)
                (let ([code (char->integer c)])
                  (vector-set! counts code (+ (vector-ref counts code) 1))))
              letters)
    (do ([code 0 (+ code 1)]
         [trees '() (let ([count (vector-ref counts code)])
                      (if (zero? count) trees (insert (leaf (integer->char code) count) trees)))])
        ((= code 128) trees))))

(define (combine trees)
  (if (null? (cdr trees))
      (car trees)
      (combine (insert (fork (car trees) (cadr trees)) (cddr trees)))))

(define (code-book tree path)
  (if (leaf? tree)
      (list (cons (letter tree) (reverse path)))
      (append (code-book (left tree) (cons 0 path)) (code-book (right tree) (cons 1 path)))))

(define (encode letters book)
  (if (null? letters)
      '()
      (append (cdr (assv (car letters) book)) (encode (cdr letters) book))))

(define (decode bits root)
  (let walk ([bits bits] [tree root] [letters '()])
    (cond [(leaf? tree) (walk bits root (cons (letter tree) letters))]
          [(null? bits) (list->string (reverse letters))]
          [else (walk (cdr bits) (if (zero? (car bits)) (left tree) (right tree)) letters)])))

(define size (read))
(define rounds (read))

(define (round-trip seed)
  (let* ([text (make-text size seed)]
         [letters (string->list text)]
         [tree (combine (leaves letters))]
         [bits (encode letters (code-book tree '()))])
    (if (string=? (decode bits tree) text) (length bits) (error 'round-trip "texts differ"))))

(do ([round 1 (+ round 1)] [total 0 (+ total (round-trip round))])
    ((> round rounds) (display total) (newline)))
