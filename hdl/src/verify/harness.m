1; % Functions that move arrays between MATLAB's layout and row-major files, in a script.

% `form` is 0 for real elements, 1 for complex ones, and 2 for a last axis of two parts.
function x = load_array(file, type, dims, form)
    handle = fopen(file, 'r');
    x = cast(fread(handle, Inf, ['*', strrep(type, 'logical', 'uint8')], 0, 'ieee-le'), type);
    fclose(handle);
    shaped = @(x) permute(reshape(x, [fliplr(dims), 1]), [numel(dims):-1:1, numel(dims) + 1]);
    if form == 0
        x = shaped(x);
    elseif form == 1
        x = complex(shaped(x(1:2:end)), shaped(x(2:2:end)));
    else
        x = cat(numel(dims) + 1, shaped(x(1:2:end)), shaped(x(2:2:end)));
    end
end

function save_array(file, type, dims, form, x)
    if form == 1
        x = cat(numel(dims) + 1, real(x), imag(x));
    end
    dims = [dims, 1 + (form > 0)];
    if ~isa(x, type) || ~isreal(x) || ~isequal(size(x), size(zeros(dims)))
        error('a result is %s of size %s', class(x), mat2str(size(x)));
    end
    handle = fopen(file, 'w');
    fwrite(handle, permute(x, numel(dims):-1:1), strrep(type, 'logical', 'uint8'), 0, 'ieee-le');
    fclose(handle);
end

