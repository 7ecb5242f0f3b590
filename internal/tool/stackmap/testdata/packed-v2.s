	.file	"<stdin>"
	.text
	.globl	large                           # -- Begin function large
	.p2align	4
	.type	large,@function
large:
.Lrs4gc_map0_f0:                                  # @large
	.cfi_startproc
# %bb.0:
	pushq	%rbx
	.cfi_def_cfa_offset 16
	subq	$33024, %rsp                    # imm = 0x8100
	.cfi_def_cfa_offset 33040
	.cfi_offset %rbx, -16
	#APP
	#NO_APP
	movq	%rdi, 8(%rsp)
	#APP
	#NO_APP
	leaq	16(%rsp), %rbx
	movl	$33008, %edx                    # imm = 0x80F0
	movq	%rbx, %rdi
	xorl	%esi, %esi
	callq	memset@PLT
	movq	%rbx, %rdi
	callq	lend@PLT
.Ltmp0:
	movq	8(%rsp), %rax
	addq	$33024, %rsp                    # imm = 0x8100
	.cfi_def_cfa_offset 16
	popq	%rbx
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	large, .Lfunc_end0-large
	.cfi_endproc
                                        # -- End function
	.section	rs4gc_stackmap,"aR",@progbits
.Lrs4gc_map0_table:
	.byte	2,84,28,128,222,183,222,10,1,4,58,16,1,0,58,128,141,1,2,231,7,24,1,3,3,0,3,0,3,0,0
	.section	rs4gc_stackmap,"a",@progbits,unique,0
.Lrs4gc_map0_f0_chunk:
	.byte	1,67
	.uleb128	.Lrs4gc_map0_end1-.Lrs4gc_map0_begin1
.Lrs4gc_map0_begin1:
	.long	.Lrs4gc_map0_table-.
	.long	.Lrs4gc_map0_f0-.
	.uleb128	.Lrs4gc_map0_f0-.Lrs4gc_map0_f0
	.byte	137,130,2,1
	.uleb128	.Ltmp0-.Lrs4gc_map0_f0
	.byte	2
.Lrs4gc_map0_end1:
	.section	.text
	.long	.Lrs4gc_map0_f0_chunk-.
	.section	.note.rs4gc,"aGR",@note,rs4gc.stackmap.note,comdat
	.p2align	2
	.4byte	6, 8, 1
	.asciz	"rs4gc"
	.p2align	2
	.hidden	__start_rs4gc_stackmap
	.hidden	__stop_rs4gc_stackmap
	.4byte	__start_rs4gc_stackmap-.
	.4byte	__stop_rs4gc_stackmap-.

	.section	".note.GNU-stack","",@progbits
