; XXH3-64 with a seed, for inputs of more than 240 bytes, which every frame's state is.
; With it the cores need no C library. The interpreter uses the xxhash package, so every golden
; race holds the two equal.

@default_secret = internal constant <24 x i64> <
  i64 u0xBE4BA423396CFEB8, i64 u0x1CAD21F72C81017C, i64 u0xDB979083E96DD4DE, i64 u0x1F67B3B7A4A44072,
  i64 u0x78E5C0CC4EE679CB, i64 u0x2172FFCC7DD05A82, i64 u0x8E2443F7744608B8, i64 u0x4C263A81E69035E0,
  i64 u0xCB00C391BB52283C, i64 u0xA32E531B8B65D088, i64 u0x4EF90DA297486471, i64 u0xD8ACDEA946EF1938,
  i64 u0x3F349CE33F76FAA8, i64 u0x1D4F0BC7C7BBDCF9, i64 u0x3159B4CD4BE0518A, i64 u0x647378D9C97E9FC8,
  i64 u0xC3EBD33483ACC5EA, i64 u0xEB6313FAFFA081C5, i64 u0x49DAF0B751DD0D17, i64 u0x9E68D429265516D3,
  i64 u0xFCA1477D58BE162B, i64 u0xCE31D07AD1B8F88F, i64 u0x280416958F3ACB45, i64 u0x7E404BBBCAFBD7AF
>, align 64

define i64 @xxh3(ptr %input, i64 %size, i64 %seed) noinline {
start:
  ; The seed is added to the secret's even words, and taken from its odd ones.
  %secret = alloca <24 x i64>, align 64
  %negated = sub i64 0, %seed
  %even = insertelement <2 x i64> poison, i64 %seed, i32 0
  %pair = insertelement <2 x i64> %even, i64 %negated, i32 1
  %seeds = shufflevector <2 x i64> %pair, <2 x i64> poison, <24 x i32> <
    i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1,
    i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1, i32 0, i32 1>
  %default = load <24 x i64>, ptr @default_secret, align 64
  %seeded = add <24 x i64> %default, %seeds
  store <24 x i64> %seeded, ptr %secret, align 64
  %before_last = sub i64 %size, 1
  %stripes = lshr i64 %before_last, 6
  br label %block

block: ; A stripe is 64 bytes, and a block is 16 stripes.
  %done = phi i64 [0, %start], [%next, %scramble]
  %sums = phi <8 x i64> [<
    i64 u0x00000000C2B2AE3D, i64 u0x9E3779B185EBCA87, i64 u0xC2B2AE3D27D4EB4F,
    i64 u0x165667B19E3779F9, i64 u0x85EBCA77C2B2AE63, i64 u0x0000000085EBCA77,
    i64 u0x27D4EB2F165667C5, i64 u0x000000009E3779B1>, %start], [%scrambled, %scramble]
  %data = getelementptr inbounds <8 x i64>, ptr %input, i64 %done
  %to_do = sub i64 %stripes, %done
  %is_whole = icmp uge i64 %to_do, 16
  br i1 %is_whole, label %scramble, label %last_stripe

scramble:
  %added = call <8 x i64> @accumulate(<8 x i64> %sums, ptr %data, ptr %secret, i64 16)
  %scrambling_at = getelementptr inbounds i8, ptr %secret, i64 128
  %scrambling = load <8 x i64>, ptr %scrambling_at, align 8
  %top = lshr <8 x i64> %added, splat (i64 47)
  %folded = xor <8 x i64> %added, %top
  %keyed = xor <8 x i64> %folded, %scrambling
  %scrambled = mul <8 x i64> %keyed, splat (i64 u0x000000009E3779B1)
  %next = add i64 %done, 16
  br label %block

last_stripe: ; It ends where the input does, so it may overlap the one before.
  %kept = call <8 x i64> @accumulate(<8 x i64> %sums, ptr %data, ptr %secret, i64 %to_do)
  %last_at = sub i64 %size, 64
  %last = getelementptr inbounds i8, ptr %input, i64 %last_at
  %last_key = getelementptr inbounds i8, ptr %secret, i64 121
  %totals = call <8 x i64> @accumulate(<8 x i64> %kept, ptr %last, ptr %last_key, i64 1)
  %merging_at = getelementptr inbounds i8, ptr %secret, i64 11
  %merging = load <8 x i64>, ptr %merging_at, align 1
  %mixed = xor <8 x i64> %totals, %merging
  %left = shufflevector <8 x i64> %mixed, <8 x i64> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %right = shufflevector <8 x i64> %mixed, <8 x i64> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %products = call <4 x i64> @folded_product(<4 x i64> %left, <4 x i64> %right)
  %sum = call i64 @llvm.vector.reduce.add(<4 x i64> %products)
  %sized = mul i64 %size, u0x9E3779B185EBCA87
  %merged = add i64 %sum, %sized

  %merged_top = lshr i64 %merged, 37
  %stirred = xor i64 %merged, %merged_top
  %spread = mul i64 %stirred, u0x165667919E3779F9
  %spread_top = lshr i64 %spread, 32
  %hash = xor i64 %spread, %spread_top
  ret i64 %hash
}

; For each stripe, each sum gains its neighbour's word, and the product of the halves of its own
; word under the key. The key moves on by one word.
define internal <8 x i64> @accumulate(<8 x i64> %sums, ptr %data, ptr %secret, i64 %stripes) alwaysinline {
start:
  br label %check

check:
  %done = phi i64 [0, %start], [%next, %stripe]
  %products = phi <8 x i64> [%sums, %start], [%more_products, %stripe]
  %total = phi <8 x i64> [zeroinitializer, %start], [%more_total, %stripe]
  %more = icmp ult i64 %done, %stripes
  br i1 %more, label %stripe, label %end

stripe:
  %words_at = getelementptr inbounds <8 x i64>, ptr %data, i64 %done
  %keys_at = getelementptr inbounds i64, ptr %secret, i64 %done
  %words = load <8 x i64>, ptr %words_at, align 1
  %keys = load <8 x i64>, ptr %keys_at, align 1
  %keyed = xor <8 x i64> %words, %keys
  %low = and <8 x i64> %keyed, splat (i64 4294967295)
  %high = lshr <8 x i64> %keyed, splat (i64 32)
  %product = mul <8 x i64> %low, %high
  %more_products = add <8 x i64> %products, %product
  %more_total = add <8 x i64> %total, %words
  %next = add i64 %done, 1
  br label %check, !llvm.loop !0

end:
  %neighbours = shufflevector <8 x i64> %total, <8 x i64> poison, <8 x i32> <
    i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6>
  %added = add <8 x i64> %products, %neighbours
  ret <8 x i64> %added
}

; Unrolled in full, LLVM would gather the keys from registers, which is slower than loading them.
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}}

; The two halves of a 128-bit product, joined by xor.
define internal <4 x i64> @folded_product(<4 x i64> %a, <4 x i64> %b) alwaysinline {
  %wide_a = zext <4 x i64> %a to <4 x i128>
  %wide_b = zext <4 x i64> %b to <4 x i128>
  %product = mul <4 x i128> %wide_a, %wide_b
  %top = lshr <4 x i128> %product, splat (i128 64)
  %both = xor <4 x i128> %product, %top
  %folded = trunc <4 x i128> %both to <4 x i64>
  ret <4 x i64> %folded
}
