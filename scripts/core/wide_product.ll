; The product of two 128-bit integers, which LLVM expects of a C library on WebAssembly.
; It is linked after optimising, which would turn it into a call of itself.

define i128 @__multi3(i128 %a, i128 %b) {
  %a_bottom = trunc i128 %a to i64
  %b_bottom = trunc i128 %b to i64
  %a_shifted = lshr i128 %a, 64
  %b_shifted = lshr i128 %b, 64
  %a_top = trunc i128 %a_shifted to i64
  %b_top = trunc i128 %b_shifted to i64

  ; The top of the bottoms' product, from four products of 32 bits by 32.
  %a_low = and i64 %a_bottom, 4294967295
  %b_low = and i64 %b_bottom, 4294967295
  %a_high = lshr i64 %a_bottom, 32
  %b_high = lshr i64 %b_bottom, 32
  %low_low = mul i64 %a_low, %b_low
  %high_low = mul i64 %a_high, %b_low
  %low_high = mul i64 %a_low, %b_high
  %high_high = mul i64 %a_high, %b_high
  %from_below = lshr i64 %low_low, 32
  %stays = and i64 %high_low, 4294967295
  %rises = lshr i64 %high_low, 32
  %part = add i64 %from_below, %stays
  %middle = add i64 %part, %low_high
  %carry = lshr i64 %middle, 32
  %risen = add i64 %rises, %carry
  %overflow = add i64 %high_high, %risen

  %one_way = mul i64 %a_top, %b_bottom
  %other_way = mul i64 %a_bottom, %b_top
  %crossed = add i64 %one_way, %other_way
  %top = add i64 %overflow, %crossed
  %bottom = mul i64 %a_bottom, %b_bottom
  %wide_top = zext i64 %top to i128
  %wide_bottom = zext i64 %bottom to i128
  %raised = shl i128 %wide_top, 64
  %product = or i128 %raised, %wide_bottom
  ret i128 %product
}
