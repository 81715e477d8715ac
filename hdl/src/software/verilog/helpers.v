// Functions for behavioural Verilog. NN stands for a width, and FMT for a float narrower than real.

function automatic signed [TOP:0] intNN(input signed [TOP:0] x);
    intNN = x;
endfunction

function automatic signed [NN:0] uintNN(input [TOP:0] x);
    uintNN = {1'b0, x};
endfunction

function automatic integer min(input integer a, input integer b);
    min = a < b ? a : b;
endfunction

function automatic integer clamp(input integer at, input integer last);
    clamp = at < 0 ? 0 : at > last ? last : at;
endfunction

function automatic integer reflect(input integer at, input integer last);
    begin
        reflect = (at < 0 ? -at : at) % (2 * last);
        if (reflect > last) reflect = 2 * last - reflect;
    end
endfunction

// A position outside its axis is reported, and read as the first.
function automatic integer checked(input [63:0] position, input integer extent);
    begin
        checked = position < extent ? position : 0;
        if (position >= extent) status = 2;
    end
endfunction

// Rounds towards zero. Dividing by zero gives 0.
function automatic signed [63:0] quotient(input signed [63:0] a, input signed [63:0] b);
    quotient = b == 0 ? 0 : a / b;
endfunction

function automatic signed [63:0] remainder(input signed [63:0] a, input signed [63:0] b);
    remainder = a - b * quotient(a, b);
endfunction

// The same by long division, since simulators differ on operands of over 64 bits.
function automatic signed [129:0] wide_quotient(input signed [129:0] a, input signed [129:0] b);
    reg [129:0] rest, divisor;
    integer place;
    begin
        rest = a < 0 ? -a : a;
        divisor = b < 0 ? -b : b;
        wide_quotient = 0;
        for (place = 127; place >= 0; place = place - 1)
            if (divisor != 0 && (rest >> place) >= divisor) begin
                rest = rest - (divisor << place);
                wide_quotient[place] = 1'b1;
            end
        if (a[129] != b[129]) wide_quotient = -wide_quotient;
    end
endfunction

function automatic signed [129:0] wide_remainder(input signed [129:0] a, input signed [129:0] b);
    wide_remainder = a - b * wide_quotient(a, b);
endfunction

function automatic real abs(input real x);
    abs = $bitstoreal($realtobits(x) & ~(64'd1 << 63));
endfunction

// Some simulators take -x for 0 - x, which loses the sign of zero.
function automatic real negate(input real x);
    negate = $bitstoreal($realtobits(x) ^ (64'd1 << 63));
endfunction

function automatic real copysign(input real x, input real sign);
    copysign = $bitstoreal($realtobits(abs(x)) | ($realtobits(sign) & (64'd1 << 63)));
endfunction

// A call keeps Verilator from folding an infinity or a NaN into a constant, which it misprints.
function automatic real from_f64(input [63:0] bits);
    /* verilator no_inline_task */
    from_f64 = $bitstoreal(bits);
endfunction

function automatic real power_of_two(input integer exponent);
    power_of_two = from_f64({1'b0, exponent[10:0] + 11'd1023, 52'd0});
endfunction

// Ties go to even. From 2^52 on there are no fractions, so adding it rounds them away.
function automatic real nearest(input real x);
    if (abs(x) < power_of_two(52))
        nearest = copysign(abs(x) + power_of_two(52) - power_of_two(52), x);
    else
        nearest = x;
endfunction

// The nearest FMT, ties to even. Adding `shift` rounds away the digits that it lacks.
function automatic real round_FMT(input real x);
    reg [63:0] bits;
    integer exponent;
    real shift, size;
    begin
        bits = $realtobits(x);
        exponent = $signed({1'b0, bits[62:52]}) - 1023;
        shift = power_of_two(clamp(exponent + BIAS - 1, 2 * BIAS) - BIAS + 53 - FRACTION);
        size = abs(x) + shift - shift;
        if (size >= power_of_two(BIAS + 1)) size = from_f64(64'h7ff0000000000000);
        round_FMT = copysign(size, x);
    end
endfunction

// A subnormal number becomes a zero of its sign.
function automatic real flush_FMT(input real x);
    flush_FMT = abs(x) < power_of_two(1 - BIAS) ? copysign(0.0, x) : x;
endfunction

// A subnormal number becomes a zero of its sign.
function automatic real flush_f64(input real x);
    flush_f64 = abs(x) < power_of_two(-1022) ? copysign(0.0, x) : x;
endfunction

function automatic real from_FMT(input [SIGN:0] bits);
    reg [10:0] exponent;
    real size;
    begin
        exponent = bits[SIGN - 1:FRACTION];
        exponent = exponent > 2 * BIAS ? 2047 : exponent + 1023 - BIAS;
        size = $bitstoreal({1'b0, exponent, bits[FRACTION - 1:0], {(52 - FRACTION){1'b0}}});
        if (bits[SIGN - 1:FRACTION] == 0) size = 2.0 * size - power_of_two(1 - BIAS);
        from_FMT = bits[SIGN] ? negate(size) : size;
    end
endfunction

function automatic [SIGN:0] to_FMT(input real x);
    reg [63:0] bits;
    reg [SIGN - FRACTION - 1:0] exponent;
    begin
        bits = $realtobits(x);
        exponent = bits[62:52] == 2047 ? 2 * BIAS + 1 : bits[62:52] - 1023 + BIAS;
        if (abs(x) < power_of_two(1 - BIAS)) begin
            exponent = 0;
            bits = $realtobits(copysign(abs(x) + power_of_two(1 - BIAS), x));
        end
        to_FMT = {bits[63], exponent, bits[51:52 - FRACTION]};
    end
endfunction

// The nearest real that has this many significant bits, ties to even.
function automatic real real_of(input signed [129:0] x, input integer digits);
    reg [129:0] size;
    reg half, sticky;
    integer dropped;
    begin
        size = x < 0 ? -x : x;
        {half, sticky} = 0;
        for (dropped = 0; (size >> digits) != 0; dropped = dropped + 1)
            {size, half, sticky} = {1'b0, size, half | sticky};
        size = size + (half & (sticky | size[0]));
        real_of = $itor({5'd0, size[53:27]}) * power_of_two(27) + $itor({5'd0, size[26:0]});
        real_of = (x < 0 ? -1.0 : 1.0) * real_of * power_of_two(dropped);
    end
endfunction

// Rounds towards zero and saturates. NaN gives 0.
function automatic signed [129:0] truncate(input real x, input integer width, input is_signed);
    reg [63:0] bits;
    reg [191:0] size, limit;
    begin
        bits = $realtobits(x);
        limit = 192'd1 << (width - is_signed);
        size = {1'b1, bits[51:0]};
        size = abs(x) >= 1.0 ? (size << min(bits[62:52] - 1023, 128)) >> 52 : 0;
        if (!bits[63]) truncate = size < limit ? size : limit - 1;
        else truncate = !is_signed ? 0 : size < limit ? -size : -limit;
    end
endfunction
