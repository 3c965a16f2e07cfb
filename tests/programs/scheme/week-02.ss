(letrec ([again$1 (lambda () (begin (set! rbp (+ rbp 8)) (set! rax fv0) (set! rax (sra rax 1)) (r15)))])
  (begin (set! rcx again$1) (set! fv0 rcx) (set! rbx #x-54) (set! fv1 rbx) (fv0)))
