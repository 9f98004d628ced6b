from hardwon.capture import places


def test_an_empty_git_folder_makes_no_repository(tmp_path):
    (tmp_path / ".git").mkdir()
    (folder := tmp_path / "notes").mkdir()
    assert places.locate(str(folder)).root == str(folder)
