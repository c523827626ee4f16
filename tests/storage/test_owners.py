"""Who may change a saved model, and the way back from each change."""

import json
import shutil
from pathlib import Path

import pytest

from core.messages.errors import InputError
from core.storage.owners import Owner, User
from core.studies.model_store import ModelStore
from core.studies.opening import load_model
from tests.server.test_publishing import saved_models_page

# A data folder as the last version without owners wrote it. Never write it again.
FROZEN = Path(__file__).parent / "before_owners"
ID = "7494e3cfb0825bc9"
RECORD = json.loads((FROZEN / f"published/{ID}.json").read_bytes())


def store_of(name, **options):
    return ModelStore(user=User(Owner(subject=name, name=f"{name}@example.org"), **options))


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def assert_is_whole(publication, *besides):
    def holds(found, frozen):
        if isinstance(frozen, dict):
            return all(holds(found[key], frozen[key]) for key in frozen.keys() - set(besides))
        if isinstance(frozen, list):
            return all(holds(*pair) for pair in zip(found, frozen, strict=True))
        return found == frozen

    assert holds(publication.model_dump(mode="json"), RECORD), publication


def assert_cannot_change(store):
    before = files_in(store.home)
    for change in (store.withdraw, store.delete, store.restore, store.erase):
        with pytest.raises(InputError, match="You cannot change this model"):
            change(ID)
    with pytest.raises(InputError, match="You cannot change this model"):
        store.publish(ID, "Anyone")
    assert files_in(store.home) == before


@pytest.fixture
def model():
    return load_model((FROZEN / f"models/{ID}.bedside.json").read_bytes())


@pytest.fixture
def old_store(home):
    return ModelStore(shutil.copytree(FROZEN, home))


def test_only_the_first_to_save_a_model_changes_it(model, home):
    ann, ben = store_of("ann"), store_of("ben")
    ann.save(model)
    ann.publish(ID, "Adults")
    ben.save(model)
    assert_cannot_change(ben)
    assert ben.owner(ID).name == "ann@example.org"
    assert ben.served(ID)
    name = f"models/{ID}.bedside.json"
    assert (home / name).read_bytes() == (FROZEN / name).read_bytes()

    renamed = ModelStore(user=User(Owner(subject="ann", name="married@example.org")))
    renamed.withdraw(ID)
    assert not ben.served(ID)
    assert_cannot_change(ben)


def test_a_deleted_model_stays_its_owners_until_it_is_erased(model, home):
    ann, ben = store_of("ann"), store_of("ben")
    ann.save(model)
    ann.publish(ID, "Adults")
    with pytest.raises(InputError, match="not erased"):
        ann.erase(ID)
    ann.delete(ID)
    assert ([each.id for each in ann.deleted()], ben.deleted()) == ([ID], [])
    assert_cannot_change(ben)
    with pytest.raises(InputError, match=r"deleted here\. It belongs to ann"):
        ben.save(model)
    ann.save(model)
    assert (ann.deleted(), ann.withdrawn(ID).audience) == ([], "Adults")

    ann.delete(ID)
    ann.erase(ID)
    assert files_in(home) == {}
    ben.save(model)
    assert_cannot_change(ann)


def test_a_model_from_before_owners_cannot_be_taken(old_store, model):
    store_of("ben").save(model)
    assert_cannot_change(store_of("ben"))
    assert_cannot_change(ModelStore(user=User(None)))
    store_of("cat", is_administrator=True).withdraw(ID)
    assert old_store.record(ID) is None


def test_a_damaged_owner_record_leaves_the_model_to_the_administrators(model, home):
    store_of("ann").save(model)
    (home / f"owners/{ID}.json").write_text("{")
    store_of("ben").save(model)
    assert_cannot_change(store_of("ben"))
    assert ModelStore().may_change(ID)


def test_the_local_user_changes_any_model_and_does_not_take_it(model):
    store_of("ann").save(model)
    ModelStore().save(model)
    ModelStore().publish(ID, "Adults")
    store_of("ann").withdraw(ID)
    assert ModelStore().withdrawn(ID).audience == "Adults"


def test_a_released_publication_opens_whole_and_is_served(old_store):
    assert_is_whole(old_store.served(ID)[1])


@pytest.mark.parametrize("buttons", [["Withdraw"], ["Withdraw", "Delete", "Restore"]])
def test_publishing_again_starts_from_the_withdrawn_words(old_store, buttons):
    page = saved_models_page()

    def button(label):
        return next(each for each in page.button if each.label == label)

    for label in buttons:
        button(label).click().run()
    assert old_store.served(ID) is None
    assert_is_whole(old_store.withdrawn(ID))
    button("Publish again").click().run()
    button("Publish again").click()  # here a click runs the whole page, not only the dialog
    button("Publish the form").click().run()
    assert_is_whole(old_store.served(ID)[1], "published")
