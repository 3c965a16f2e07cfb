; A program of the size and kind that a course's test makes a student's compiler write.
.class public Main
.super java/lang/Object

.method public <init>()V
    .limit stack 1
    .limit locals 1
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method static gcd(II)I
    .limit stack 2
    .limit locals 3
L0:
    iload_1
    ifeq L1
    iload_0
    iload_1
    irem
    istore_2
    iload_1
    istore_0
    iload_2
    istore_1
    goto L0
L1:
    iload_0
    ireturn
.end method

.method static is_prime(I)Z
    .limit stack 2
    .limit locals 2
    iconst_2
    istore_1
L0:
    iload_1
    iload_1
    imul
    iload_0
    if_icmpgt L2
    iload_0
    iload_1
    irem
    ifne L1
    iconst_0
    ireturn
L1:
    iinc 1 1
    goto L0
L2:
    iload_0
    iconst_1
    if_icmple L3
    iconst_1
    goto L4
L3:
    iconst_0
L4:
    ireturn
.end method

.method static pi(I)F
    .limit stack 4
    .limit locals 4
    fconst_0
    fstore_1
    fconst_1
    fstore_2
    iconst_0
    istore_3
L0:
    iload_3
    iload_0
    if_icmpge L1
    fload_1
    fload_2
    iconst_2
    iload_3
    imul
    iconst_1
    iadd
    i2f
    fdiv
    fadd
    fstore_1
    fload_2
    fneg
    fstore_2
    iinc 3 1
    goto L0
L1:
    ldc 4.0
    fload_1
    fmul
    freturn
.end method

.method static sort([II)V
    .limit stack 5
    .limit locals 5
    iconst_1
    istore_2
L0:
    iload_2
    iload_1
    if_icmpge L3
    aload_0
    iload_2
    iaload
    istore_3
    iload_2
    istore 4
L1:
    iload 4
    ifle L2
    aload_0
    iload 4
    iconst_1
    isub
    iaload
    iload_3
    if_icmple L2
    aload_0
    iload 4
    aload_0
    iload 4
    iconst_1
    isub
    iaload
    iastore
    iinc 4 -1
    goto L1
L2:
    aload_0
    iload 4
    iload_3
    iastore
    iinc 2 1
    goto L0
L3:
    return
.end method

.method public static main([Ljava/lang/String;)V
    .limit stack 4
    .limit locals 3
    bipush 12
    newarray int
    astore_1
    iconst_0
    istore_2
L0:
    iload_2
    bipush 12
    if_icmpge L1
    aload_1
    iload_2
    iload_2
    bipush 37
    imul
    bipush 11
    iadd
    bipush 29
    irem
    iastore
    iinc 2 1
    goto L0
L1:
    aload_1
    bipush 12
    invokestatic Main/sort([II)V
    iconst_0
    istore_2
L2:
    iload_2
    bipush 12
    if_icmpge L3
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_1
    iload_2
    iaload
    invokevirtual java/io/PrintStream/print(I)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc " is prime: "
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_1
    iload_2
    iaload
    invokestatic Main/is_prime(I)Z
    invokevirtual java/io/PrintStream/println(Z)V
    iinc 2 1
    goto L2
L3:
    getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc "gcd: "
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    sipush 1071
    sipush 462
    invokestatic Main/gcd(II)I
    invokevirtual java/io/PrintStream/println(I)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc "pi: "
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    sipush 1000
    invokestatic Main/pi(I)F
    invokevirtual java/io/PrintStream/println(F)V
    return
.end method
