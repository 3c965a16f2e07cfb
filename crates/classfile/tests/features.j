.bytecode 61.0
.class public Features
.super java/lang/Object
.annotation visible java.lang.Deprecated
    since s = "1"
.end annotation
.field static final from D = 0.1

.method public static main([Ljava/lang/String;)V
    ldc2_w 5000000000
    lstore 300
    new java/lang/StringBuilder
    dup
    iconst_1
    lookupswitch
        7 : pop
        1 : One
        default : pop
One: ldc "one\u0020"
    goto Made
pop: ldc "other "
Made:
    invokespecial java/lang/StringBuilder/<init>(Ljava/lang/String;)V
    lload 300
    invokevirtual java/lang/StringBuilder/append(J)Ljava/lang/StringBuilder;
    astore_0
Try:
    iconst_1
    iconst_0
    idiv
    return
    nop ; unreachable, so it is removed
Caught:
    pop
    getstatic java.lang.System.out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    return
    .catch java/lang/ArithmeticException from Try to Caught using Caught
.end method
