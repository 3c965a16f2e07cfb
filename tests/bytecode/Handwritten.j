; What javac never emits: subroutines, a stack that lives across jumps, the rare stack
; instructions, comparisons used as numbers, and integers too wide for their booleans.
.class public Handwritten
.super java/lang/Object
.field static flag Z
.field static final GREETING Ljava/lang/String; = "constant"
.field static seven J = 7

.method static show(I)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_0
    invokevirtual java/io/PrintStream/println(I)V
    return
.end method

.method static show(Ljava/lang/Object;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    return
.end method

; The subroutine leaves local 1 alone, which each caller uses for another kind of value.
.method static subroutines()V
    .limit locals 400
    .limit stack 4
    .catch java/lang/ArithmeticException from risky to handler using handler
    ldc "kept"
    astore_1
    bipush 10
    jsr outer
    aload_1
    invokestatic Handwritten/show(Ljava/lang/Object;)V
    iconst_3
    istore_1
    jsr_w outer
    iload_1
risky:
    iconst_0
    idiv
    pop2
    return
handler:
    astore_1
    iconst_0
    jsr outer
    invokestatic Handwritten/show(I)V
    aload_1
    invokestatic Handwritten/show(Ljava/lang/Object;)V
    return
outer:
    astore 300
    istore 301
    jsr inner
    iload 301
    dup
    invokestatic Handwritten/show(I)V
    ret 300
inner:
    astore_2
    iinc 301 1000
    ret 2
.end method

.method static pick(I)V
    .limit stack 4
    new java/lang/StringBuilder
    dup
    iload_0
    tableswitch 0
        zero
        one
        default: other
zero:
    ldc "zero"
    goto made
one:
    ldc "one"
    goto_w made
other:
    iload_0
    lookupswitch
        -5: absent
        default: zero
absent:
    pop2
    aconst_null
    goto shown
made:
    invokespecial java/lang/StringBuilder/<init>(Ljava/lang/String;)V
shown:
    invokestatic Handwritten/show(Ljava/lang/Object;)V
    return
.end method

.method static compare(FF)V
    .limit stack 8
    fload_0
    fload_1
    fcmpl
    invokestatic Handwritten/show(I)V
    fload_0
    f2d
    fload_1
    f2d
    dcmpg
    invokestatic Handwritten/show(I)V
    fload_0
    f2l
    fload_1
    f2l
    lcmp
    invokestatic Handwritten/show(I)V
    fload_0
    fload_1
    fcmpl
    iflt less
    return
less:
    ldc "less or unordered"
    invokestatic Handwritten/show(Ljava/lang/Object;)V
    return
.end method

.method static shuffle()V
    .limit stack 12
    iconst_1
    iconst_2
    iconst_3
    dup_x2
    swap
    dup_x1
    dup2_x1
    dup2_x2
    nop
    isub
    imul
    isub
    ishl
    isub
    ixor
    isub
    iadd
    i2l
    lconst_1
    dup2_x2
    lsub
    lmul
    iconst_5
    dup_x2
    pop
    dup2_x1
    dup2
    pop2
    l2i
    iadd
    i2l
    lmul
    l2i
    invokestatic Handwritten/show(I)V
    return
.end method

.method static narrow()B
    sipush 200
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    .limit stack 6
    .catch java/lang/IncompatibleClassChangeError from unfit to caught using caught
    invokestatic Handwritten/subroutines()V
    invokestatic Handwritten/shuffle()V
    iconst_1
    invokestatic Handwritten/pick(I)V
    bipush -5
    invokestatic Handwritten/pick(I)V
    bipush 9
    invokestatic Handwritten/pick(I)V
    fconst_1
    fconst_2
    invokestatic Handwritten/compare(FF)V
    fconst_2
    fconst_1
    invokestatic Handwritten/compare(FF)V
    fconst_0
    dup
    fdiv
    fconst_0
    invokestatic Handwritten/compare(FF)V
    iconst_2
    putstatic Handwritten/flag Z
    getstatic Handwritten/flag Z
    invokestatic Handwritten/show(I)V
    iconst_1
    newarray boolean
    dup
    iconst_0
    iconst_3
    bastore
    iconst_0
    baload
    invokestatic Handwritten/narrow()B
    iadd
    getstatic Handwritten/seven J
    l2i
    iadd
    invokestatic Handwritten/show(I)V
    getstatic Handwritten/GREETING Ljava/lang/String;
    invokestatic Handwritten/show(Ljava/lang/Object;)V
unfit:
    ldc "no Runnable"
    invokeinterface java/lang/Runnable/run()V 1
    return
caught:
    invokestatic Handwritten/show(Ljava/lang/Object;)V
    aconst_null
    iconst_0
    aaload
    iconst_0
    iaload
    pop
    return
.end method
