	.file	"<stdin>"
	.text
	.globl	sample                          # -- Begin function sample
	.p2align	4
	.type	sample,@function
sample:                                 # @sample
	.cfi_startproc
# %bb.0:
	subq	$584, %rsp                      # imm = 0x248
	.cfi_def_cfa_offset 592
	movq	root@GOTPCREL(%rip), %rax
	movq	%rdi, (%rax)
	movq	%rdi, 24(%rsp)
	movq	%rdi, 544(%rsp)
	movl	$4096, 20(%rsp)                 # imm = 0x1000
	leaq	24(%rdi), %rax
	movq	%rdi, 8(%rsp)
	movq	%rax, (%rsp)
	callq	inner@PLT
.Ltmp0:
	movq	(%rsp), %rax
	addq	$584, %rsp                      # imm = 0x248
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	sample, .Lfunc_end0-sample
	.cfi_endproc
                                        # -- End function
	.section	.text.inner,"axG",@progbits,inner,comdat
	.weak	inner                           # -- Begin function inner
	.p2align	4
	.type	inner,@function
inner:                                  # @inner
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	subq	$16, %rsp
	movq	%rdi, %xmm0
	pshufd	$68, %xmm0, %xmm0               # xmm0 = xmm0[0,1,0,1]
	movdqa	%xmm0, -16(%rbp)
	callq	collect@PLT
.Ltmp1:
	movq	-8(%rbp), %rax
.Ltmp2:
	addq	$16, %rsp
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end1:
	.size	inner, .Lfunc_end1-inner
	.cfi_endproc
                                        # -- End function
	.type	root,@object                    # @root
	.bss
	.globl	root
	.p2align	3, 0x0
root:
	.quad	0
	.size	root, 8

	.type	.Lrs4gc.globals,@object         # @rs4gc.globals
	.section	rs4gc_globals,"awR",@progbits,unique,1
	.p2align	3, 0x0
.Lrs4gc.globals:
	.byte	1                               # 0x1
	.byte	71                              # 0x47
	.short	0                               # 0x0
	.long	1                               # 0x1
	.quad	root
	.quad	1                               # 0x1
	.quad	8                               # 0x8
	.quad	8                               # 0x8
	.size	.Lrs4gc.globals, 40

	.type	.Lrs4gc.globals.note,@object    # @rs4gc.globals.note
	.section	.note.rs4gc,"aR",@note,unique,2
	.p2align	2, 0x0
.Lrs4gc.globals.note:
	.long	6                               # 0x6
	.long	8                               # 0x8
	.long	2                               # 0x2
	.asciz	"rs4gc\000\000"
	.long	.Lrs4gc.globals-.Lrs4gc.globals.note-20
	.long	.Lrs4gc.globals-.Lrs4gc.globals.note+16
	.size	.Lrs4gc.globals.note, 28

	.section	.llvm_stackmaps,"a",@progbits
__LLVM_StackMaps:
	.byte	3
	.byte	0
	.short	0
	.long	2
	.long	1
	.long	3
	.quad	sample
	.quad	584
	.quad	1
	.quad	inner
	.quad	24
	.quad	2
	.quad	1099511627776
	.quad	8246992961297317889
	.long	.Ltmp0-sample
	.short	0
	.short	16
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	11
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	77
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	2
	.byte	2
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	24
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	17928
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	1
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	2
	.byte	2
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	16
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	516
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	2
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	-5
	.byte	5
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	3
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	8
	.byte	3
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	0
	.p2align	3, 0x0
	.short	0
	.short	0
	.p2align	3, 0x0
	.quad	2882400000
	.long	.Ltmp1-inner
	.short	0
	.short	5
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	3
	.byte	0
	.short	16
	.short	7
	.short	0
	.long	0
	.byte	3
	.byte	0
	.short	16
	.short	7
	.short	0
	.long	0
	.p2align	3, 0x0
	.short	0
	.short	0
	.p2align	3, 0x0
	.quad	9
	.long	.Ltmp2-inner
	.short	0
	.short	1
	.byte	1
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.p2align	3, 0x0
	.short	0
	.short	0
	.p2align	3, 0x0

	.section	".note.GNU-stack","",@progbits
