;; Week 1 of the Scheme course. `runtime.c` says how to build it with gcc.
(begin
  (set! rax 8)
  (set! rcx 3)
  (set! rax (- rax rcx)))
