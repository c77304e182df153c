import numpy as np
import pytest
from kernels.array.drawing import draws, dtypes_of, int32

from oracle import check_op

ALIGNMENTS = ["LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT"]


def test_space_to_batch_and_back():
    for draw in draws(14):
        x = draw.tensor("SpaceToBatchND", 2)
        block = [draw.integer(1, 3) for _ in range(draw.integer(0, x.ndim - 1))]
        before = [draw.integer(0, 2) for _ in block]
        after = [
            -(size + start) % side + draw.chance(0.05)
            for size, start, side in zip(x.shape[1:], before, block)
        ]
        margins = int32([before, after]).T
        result = check_op("SpaceToBatchND", x, int32(draw.spoil(block)), margins)
        check_op("BatchToSpaceND", result[0] if isinstance(result, list) else x, int32(block), margins)


def test_space_to_batch_in_two_dimensions():
    for draw in draws(8):
        x, margins = draw.values(draw.spoil([4, 2, 4, 3])), draw.indices([2, 2], 2) * 2
        check_op("SpaceToBatch", x, margins, block_size=2)
        check_op("BatchToSpace", x, margins, block_size=2)


@pytest.mark.parametrize("op", ["SpaceToDepth", "DepthToSpace"])
def test_space_and_depth(op):
    for draw in draws(10):
        side = draw.integer(2, 3)
        shape = draw.spoil(np.multiply(draw.shape(4, 4), [1, side, side, side**2]))
        check_op(op, draw.values(shape, draw.pick(dtypes_of(op))), block_size=side)


def test_data_formats():
    for draw in draws(10):
        axes = draw.pick(["NHWC", "NDHWC"])
        source, target = ("".join(draw.rng.permutation(list(axes))) for _ in range(2))
        formats = {"src_format": source, "dst_format": target}
        check_op(
            "DataFormatDimMap", int32([draw.integer(-len(axes), len(axes)) for _ in range(3)]), **formats
        )
        shape = draw.spoil([len(axes) - 2 * draw.chance(), *[2] * draw.chance()])
        check_op("DataFormatVecPermute", draw.values(shape, np.int32), **formats)


@pytest.mark.parametrize("op", ["Diag", "DiagPart", "MatrixDiag", "MatrixDiagPart"])
def test_main_diagonals(op):
    for draw in draws(8):
        x = draw.tensor(op, 0, 3)
        check_op(op, draw.values(draw.spoil(x.shape * 2), x.dtype) if op == "DiagPart" else x)


@pytest.mark.parametrize("version", ["V2", "V3"])
def test_bands_of_diagonals(version):
    for draw in draws(14):
        x = draw.tensor("MatrixDiagV3", 2)
        rows, columns = x.shape[-2:]
        k = int32(
            sorted(draw.integer(1 - rows, columns - draw.chance(0.9)) for _ in range(draw.integer(1, 2)))
        )
        padding = draw.values([], x.dtype)
        align = {"align": draw.pick(ALIGNMENTS)} if version == "V3" else {}
        result = check_op(f"MatrixDiagPart{version}", x, k, padding, **align)
        if isinstance(result, list):
            diagonals = draw.values(draw.spoil(result[0].shape), x.dtype)
            check_op(f"MatrixSetDiag{version}", x, diagonals, k, **align)
            sizes = [draw.pick([-1, size, size + 1]) for size in (rows, columns)]
            check_op(
                f"MatrixDiag{version}", draw.values(result[0].shape, x.dtype), k, *sizes, padding, **align
            )
    check_op("MatrixSetDiag", np.zeros((2, 3)), np.ones(2))


def test_matrix_band_part():
    for draw in draws(10):
        check_op("MatrixBandPart", draw.tensor("MatrixBandPart", 1), draw.integer(-2, 3), draw.integer(-2, 3))
