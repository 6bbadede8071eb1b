from sofa_plugin.recording.folder import Folder


def test_clearing_removes_partial_files_and_leaves_another_commands_partial_folder(tmp_path):
    (tmp_path / ".results.partial").mkdir()
    (tmp_path / ".manifest.partial").touch()
    folder = Folder(tmp_path, [], overwrite=False)
    folder.clear()
    folder.release()
    assert [path.name for path in tmp_path.iterdir()] == [".results.partial"]
