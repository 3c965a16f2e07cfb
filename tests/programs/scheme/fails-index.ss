(define s (make-string 2 #\a))
(string-ref s -1)
