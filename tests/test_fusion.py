"""The default engine with its real networks. No test here uses a photo that is kept for scoring."""

from functools import partial

import numpy as np
import pytest
import skimage.data
import torch
from PIL import Image
from safetensors.torch import load, save
from transformers import AutoTokenizer, Dinov2Model, SiglipTextModel, SiglipVisionModel

from benchmarks import datasets
from benchmarks.variations import VARIATIONS
from drawn_meals import DRAWN, draw_meal, food_map, learn_drawn
from foodseg.formats.masks import decode_mask
from foodseg.formats.photos import decode_photo
from foodseg.nutrition.builtin import builtin_foods
from foodseg.progress import silent
from foodseg.vision.backbones.dino import Dino
from foodseg.vision.backbones.loading import load_frozen
from foodseg.vision.backbones.patches import standardised
from foodseg.vision.backbones.siglip import SiglipImages
from foodseg.vision.engines.fusion import engine
from foodseg.vision.engines.fusion.phrases import text_model
from foodseg.vision.hardware import Hardware
from foodseg.vision.prediction import UNIDENTIFIED, Example, Food
from foodseg.vision.regions import resized
from foodseg.vision.weights import DINO, SIGLIP, weights_folder
from support import SHARED, read_csv

LUNCH = SHARED / "lunch" / "train"


def listing(*names):
    return engine.predictor([Food(n, name) for n, name in enumerate(names, 1)], None, silent)


def read(file):
    return np.asarray(decode_photo(file.read_bytes(), 1280).image)


@pytest.fixture(scope="module")
def everyday():
    return listing(*(food.phrase for food in builtin_foods()))


def test_the_built_in_list_has_about_250_different_foods():
    assert 240 <= len({food.name for food in builtin_foods()}) == len(builtin_foods()) <= 260


def test_a_prediction_has_outlines_four_names_an_item_and_a_confidence_map(everyday):
    photo, mask = draw_meal(0)
    (prediction,) = everyday.predict([photo])
    assert ((prediction.item_map > 0) == (mask > 0)).mean() > 0.96
    assert prediction.confidence_map.shape == mask.shape
    assert prediction.confidence_map.max() <= 100
    for position, item in enumerate(prediction.items, start=1):
        chances = [chance for _, chance in item.candidates]
        assert len(chances) == 4
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) <= 1.001
        assert item.food in (item.candidates[0][0], UNIDENTIFIED)
        on_map = prediction.confidence_map[prediction.item_map == position].mean() / 100
        assert on_map == pytest.approx(item.confidence, abs=0.25)


def test_a_food_that_looks_strange_close_up_is_kept():
    photo, mask = draw_meal(0)
    (prediction,) = engine.predictor(DRAWN, None, silent).predict([photo])
    assert (prediction.item_map[mask == 2] > 0).mean() > 0.9


def test_a_drink_is_found(everyday):
    (prediction,) = everyday.predict([skimage.data.coffee()])
    assert "coffee" in builtin_foods()[prediction.items[0].food - 1].name


def test_a_photo_without_food_gives_no_items(everyday):
    names = "astronaut", "chelsea", "brick", "grass", "coins", "page", "immunohistochemistry"
    photos = [np.asarray(Image.fromarray(getattr(skimage.data, n)()).convert("RGB")) for n in names]
    photos += [np.zeros((16, 16, 3), np.uint8), np.full((20, 3000, 3), 255, np.uint8)]
    assert [prediction.items for prediction in everyday.predict(photos)] == [()] * len(photos)


def test_a_food_outside_the_list_is_unidentified():
    photo, mask = draw_meal(0)
    (prediction,) = listing("peas", "pizza", "ice cream").predict([photo])
    assert (food_map(prediction)[mask == 1] == 1).mean() > 0.9
    assert (food_map(prediction)[mask == 2] == UNIDENTIFIED).mean() > 0.9


def test_a_photo_gives_the_same_result_alone_in_a_batch_and_again(everyday):
    photo = draw_meal(1)[0]
    (alone,), (again,) = everyday.predict([photo]), everyday.predict([photo])
    batched = everyday.predict([draw_meal(2)[0], skimage.data.coffee(), photo])[2]
    assert alone.items == again.items
    assert np.array_equal(alone.item_map, again.item_map)
    assert (food_map(alone) == food_map(batched)).mean() > 0.99


def test_a_food_added_since_training_works_by_name(tmp_path):
    model = learn_drawn([1, 4, 7, 10], tmp_path)
    assert model == learn_drawn([1, 4, 7, 10], tmp_path)
    photo, mask = draw_meal(0)
    assert 2 not in draw_meal(1)[1]
    (prediction,) = engine.predictor(DRAWN, model, silent).predict([photo])
    assert (food_map(prediction) == mask)[mask > 0].mean() > 0.9


@pytest.fixture(scope="module")
def drawn_model(tmp_path_factory):
    return learn_drawn([0, 1], tmp_path_factory.mktemp("features"))


def test_a_model_that_was_stored_without_a_spotter_gives_the_same_outlines(drawn_model):
    older = save({name: t for name, t in load(drawn_model).items() if "spotter" not in name})
    one, other = (
        engine.predictor(DRAWN, m, silent).predict([draw_meal(3)[0]])[0]
        for m in (older, drawn_model)
    )
    assert (food_map(one) == food_map(other)).mean() > 0.99 and len(one.items) == 2


def test_a_trained_model_finds_nothing_in_a_photo_without_food(drawn_model):
    predictor = engine.predictor(DRAWN, drawn_model, silent)
    predictions = predictor.predict([skimage.data.chelsea(), skimage.data.astronaut()])
    assert [prediction.items for prediction in predictions] == [(), ()]


@pytest.mark.shared
def test_real_dishes_are_named_from_their_names_alone():
    folders = sorted((SHARED / "dishes" / "train").iterdir())
    predictor = listing(*(folder.name.replace("_", " ") for folder in folders))
    predictions = predictor.predict([read(sorted(folder.iterdir())[3]) for folder in folders])
    right = [p.items[0].food == n for n, p in enumerate(predictions, start=1) if p.items]
    assert sum(right) >= 8


def mask_of(file):
    return decode_mask((LUNCH / "masks" / f"{file.stem}.png").read_bytes())


@pytest.fixture(scope="module")
def menus():
    """The photos of each of the four commonest menus."""
    photos = {}
    for row in read_csv(LUNCH / "manifest.csv"):
        photos.setdefault(row["foods"], []).append(LUNCH / "photos" / row["photo"])
    return sorted(photos.values(), key=len)[-4:]


@pytest.fixture(scope="module")
def lunch_model(menus, tmp_path_factory):
    """It has not seen the first photo of any menu."""
    learned = [file for files in menus for file in files[1:7]]
    examples = [Example(f.stem, partial(read, f), partial(mask_of, f)) for f in learned]
    numbers = {int(n) for file in learned for n in np.unique(mask_of(file)) if n}
    names = {int(row["id"]): row["name"] for row in read_csv(LUNCH / "classes.csv")}
    model = engine.fit(examples, tmp_path_factory.mktemp("features"), silent)
    return engine.predictor([Food(n, names[n]) for n in sorted(numbers)], model, silent)


@pytest.mark.shared
def test_a_trained_model_does_not_force_its_names_on_foods_that_it_never_saw(lunch_model):
    folders = sorted((SHARED / "dishes" / "train").iterdir())
    predictions = lunch_model.predict([read(sorted(folder.iterdir())[3]) for folder in folders])
    assert sum(p.items[0].food == UNIDENTIFIED for p in predictions if p.items) >= 7


@pytest.mark.shared
def test_a_known_food_is_still_found_in_new_company(lunch_model, menus):
    """Half of a tray from one day beside half of a tray from another."""
    right = total = 0
    for one, other in zip(menus, menus[1:] + menus[:1], strict=True):
        photo, mask = (
            np.vstack(
                [np.array_split(reader(one[0]), 2)[0], np.array_split(reader(other[0]), 2)[1]]
            )
            for reader in (read, mask_of)
        )
        said = food_map(lunch_model.predict([photo])[0])
        true = np.asarray(Image.fromarray(mask).resize(said.shape[::-1], Image.Resampling.NEAREST))
        right, total = right + (said == true)[true > 0].sum(), total + (true > 0).sum()
    assert right / total > 0.8


@pytest.mark.shared
@pytest.mark.parametrize("variation", VARIATIONS)
def test_a_known_tray_is_read_from_afar_in_dim_light_and_at_a_slant(lunch_model, menus, variation):
    pairs = [VARIATIONS[variation](read(files[0]), mask_of(files[0])) for files in menus]
    said = datasets.labelled(lunch_model, [photo for photo, _ in pairs])
    assert datasets.figures(map(datasets.tallied_mask, (m for _, m in pairs), said))["macc"] > 75


def test_names_work_in_other_languages():
    photo, mask = draw_meal(0)
    for names in ("piselli carote pane", "guisantes zanahorias pan", "豌豆 胡萝卜 面包"):
        assert (food_map(listing(*names.split()).predict([photo])[0]) == mask)[
            mask > 0
        ].mean() > 0.85


def test_our_networks_give_what_the_transformers_library_does():
    hardware, photo = Hardware(torch.device("cpu"), "float32"), draw_meal(0)[0]

    def pixels(rows, columns, side):
        return (
            torch.from_numpy(resized(photo, rows * side, columns * side)).permute(2, 0, 1)[None]
            / 255
        )

    (features,) = Dino(weights_folder(DINO), hardware).features([photo])
    theirs = load_frozen(Dinov2Model, weights_folder(DINO))(standardised(pixels(21, 28, 14)))
    assert torch.allclose(
        features[..., -384:].flatten(0, 1), theirs.last_hidden_state[0, 1:], atol=2e-3
    )
    siglip = SiglipImages(weights_folder(SIGLIP), hardware)
    whole = siglip.regions(siglip.tokens([photo])[0], torch.ones(1, 4, 4))
    theirs = load_frozen(SiglipVisionModel, weights_folder(SIGLIP))(
        2 * pixels(12, 16, 16) - 1, interpolate_pos_encoding=True
    )
    assert torch.cosine_similarity(whole, theirs.pooler_output) > 0.9999


def test_our_text_model_gives_what_the_transformers_library_does():
    sentences, folder = (
        ["peas", "一盘米饭", " crème  brûlée. ", "", "rice " * 99],
        weights_folder(SIGLIP),
    )
    words = AutoTokenizer.from_pretrained(folder)(
        sentences, padding="max_length", max_length=64, truncation=True, return_tensors="pt"
    )
    theirs = load_frozen(SiglipTextModel, folder)(words["input_ids"]).pooler_output
    assert torch.cosine_similarity(text_model().vectors(sentences), theirs).min() > 0.99999


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "int8"])
def test_a_token_that_counts_twice_is_heard_like_two(precision):
    heads = torch.randn(3, 2, 6, 9, 64, generator=torch.Generator().manual_seed(0))
    doubled = torch.cat([heads, heads[..., :1, :]], dim=3)
    expected = torch.nn.functional.scaled_dot_product_attention(*doubled)[..., :9, :]
    say = torch.tensor([[2.0] + [1.0] * 8]).log()
    heard = Hardware(torch.device("cpu"), precision).attention(heads, say)
    assert torch.allclose(heard, expected, atol=0.03)
