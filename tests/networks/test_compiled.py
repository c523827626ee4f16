from numba.core import caching

from core.networks.compiled import compiled


def test_it_still_runs_where_no_folder_can_keep_the_machine_code(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)

    def double(number):
        return 2 * number

    function = compiled(double)
    assert (function(21), function.stats.cache_path) == (42, None)
