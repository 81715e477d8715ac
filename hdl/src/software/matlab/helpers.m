% Functions for generated MATLAB. HALF stands for a 16-bit float type.

function require(x, name, type, dims)
    fits = numel(x) == prod(dims) && (isscalar(dims) && isvector(x) ...
        || isequal(arrayfun(@(axis) size(x, axis), 1:numel(dims)), dims));
    if ~(isa(x, type) && isreal(x) && fits)
        error('%s must be %s of size %s, not %s of size %s', ...
            name, type, mat2str(dims), class(x), mat2str(size(x)));
    end
end

function x = pick(condition, x, other)
    if ~condition
        x = other;
    end
end

function at = clamp(at, last)
    at = min(max(at, 0), last);
end

function at = reflect(at, last)
    at = min(mod(at, 2 * last), mod(-at, 2 * last));
end

function position = checked(position, extent)
    if position < 0 || position >= extent
        error('the computed index %d is outside an axis of extent %d', position, extent);
    end
end

% The low bits of x. MATLAB's integer types would saturate instead.
function x = unsigned(x, bits)
    x = mod(x, 2^bits);
end

% The low bits of x, in two's complement. MATLAB's integer types would saturate instead.
function x = signed(x, bits)
    x = mod(x + 2^(bits - 1), 2^bits) - 2^(bits - 1);
end

% The low 32 bits of a product that a double cannot hold.
function x = times32(a, b)
    x = mod(a * mod(b, 2^16) + mod(a * floor(b / 2^16), 2^16) * 2^16, 2^32);
end

% Rounds towards zero. Dividing by zero gives 0.
function x = quotient(a, b)
    x = pick(b == 0, 0, fix(a / b));
end

function x = remainder(a, b)
    x = a - b * quotient(a, b);
end

function x = bitwise(operation, a, b)
    x = double(operation(int64(a), int64(b)));
end

% Rounds towards zero and saturates. NaN gives 0.
function x = truncate(x, least, greatest)
    x = pick(isnan(x), 0, min(max(fix(double(x)), least), greatest));
end

% An integer that is held in a double may be -0.
function x = float_of(x)
    x = x + 0;
end

function x = copysign(x, source)
    x = pick(source < 0 || 1 / source < 0, -abs(x), abs(x));
end

function x = root(x)
    x = sqrt(pick(x < 0, x * NaN, x));
end

% Ties go to even.
function x = nearest(x)
    x = pick(abs(x - fix(x)) == 0.5, 2 * round(x / 2), round(x));
end

% A subnormal number becomes a zero of its sign.
function x = flush(x)
    x = pick(abs(x) < realmin(class(x)), x * 0, x);
end

function x = flush_f16(x)
    x = pick(abs(x) < 2^-14, x * 0, x);
end

% The nearest HALF, ties to even.
function x = round_HALF(x)
    [~, exponent] = log2(double(x));
    step = 2^max(exponent - DIGITS, FINEST);
    x = nearest(double(x) / step) * step;
    x = single(pick(abs(x) >= 2^OVERFLOW, x * Inf, x));
end

function w = carried(w)
    for digit = 1:8
        w(digit + 1) = w(digit + 1) + floor(w(digit) / 2^16);
    end
    w = mod(w, 2^16);
end

% An integer that a double may not hold is "wide": nine 16-bit digits in two's complement, the
% lowest first. The functions on them also take doubles and 64-bit integers.
function w = wide(x)
    if isinteger(x)
        low = bitand(bitshift(typecast(x, 'uint64'), -(0:16:48)), uint64(65535));
        w = [double(low), zeros(1, 5) + 65535 * (x < 0)];
    elseif isscalar(x)
        w = mod(floor(x ./ 2.^(0:16:128)), 2^16);
    else
        w = x;
    end
end

% A wide integer as a double, which is exact up to 2^53.
function x = narrow(w)
    w = wide(w);
    x = signed(w(9), 16);
    for digit = 8:-1:1
        x = x * 2^16 + w(digit);
    end
end

function x = wide_to_integer(w, type)
    w = wide(w);
    x = uint64(0);
    for digit = 4:-1:1
        x = bitor(bitshift(x, 16), uint64(w(digit)));
    end
    x = typecast(x, type);
end

function bits = wide_bits(w)
    bits = reshape(mod(floor(2.^-(0:15)' * wide(w)), 2), 1, []);
end

function w = wide_unsigned(w, bits)
    w = mod(wide(w), 2.^clamp(bits - (0:16:128), 16));
end

function w = wide_plus(a, b)
    w = carried(wide(a) + wide(b));
end

function w = wide_minus(a, b)
    w = carried(wide(a) - wide(b));
end

function w = wide_signed(w, bits)
    w = wide_minus(wide_unsigned(wide_plus(w, 2^(bits - 1)), bits), 2^(bits - 1));
end

function w = wide_times(a, b)
    w = carried(filter(wide(a), 1, wide(b)));
end

function w = wide_shift_right(w, count)
    bits = wide_bits(w);
    w = 2.^(0:15) * reshape(bits(min((1:144) + count, 144)), 16, 9);
end

% The sign of a - b.
function x = wide_compare(a, b)
    x = sign(narrow(wide_minus(a, b)));
end

% Rounds towards zero. Each step takes off a little less than a quotient of doubles.
function w = wide_quotient(a, b)
    w = 0;
    while narrow(b) ~= 0
        signs = sign([narrow(a), narrow(b)]);
        if wide_compare(wide_times(a, signs(1)), wide_times(b, signs(2))) < 0
            break
        end
        step = prod(signs) * max(floor(abs(narrow(a) / narrow(b)) * (1 - 2^-40)), 1);
        w = wide_plus(w, step);
        a = wide_minus(a, wide_times(b, step));
    end
end

function w = wide_remainder(a, b)
    w = wide_minus(a, wide_times(b, wide_quotient(a, b)));
end

% Rounds towards zero and saturates, from least to just below limit. NaN gives 0.
function w = wide_truncate(x, least, limit)
    w = wide_minus(truncate(x, least, limit), double(double(x) >= limit));
end

% The nearest double that has this many significant bits, ties to even.
function x = wide_to_float(w, digits)
    direction = sign(narrow(w));
    bits = [0, 0, wide_bits(wide_times(w, direction))];
    last = max([find(bits, 1, 'last') - digits + 1, 3]);
    x = sum(bits(last:end) .* 2.^(0:numel(bits) - last));
    x = x + (bits(last - 1) && (bits(last) || any(bits(1:last - 2))));
    x = direction * x * 2^(last - 3);
end
