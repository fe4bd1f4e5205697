import java.sql.*;
import java.util.*;
import org.sqlite.Collation;
import org.sqlite.Function;

/** A database in a file, with functions and a collation that SQLite calls back in Java. */
public class Queries {
    static void show(Connection database, String query) {
        try (Statement statement = database.createStatement(); ResultSet rows = statement.executeQuery(query)) {
            List<Object> values = new ArrayList<>();
            while (rows.next()) values.add(rows.getObject(1));
            System.out.println(query + "\t" + values);
        } catch (SQLException e) {
            System.out.println(query + "\t" + e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:données.db")) {
            database.setAutoCommit(false);
            database.createStatement().execute("create table t(id integer primary key, name text, weight real, data blob)");
            Random random = new Random(1);
            try (PreparedStatement insert = database.prepareStatement("insert into t values(?, ?, ?, ?)")) {
                for (int id = 0; id < 100_000; id++) {
                    byte[] data = new byte[random.nextInt(64)];
                    random.nextBytes(data);
                    Object[] row = {id, "naïve 😀 " + random.nextInt(), random.nextDouble(), data};
                    for (int column = 0; column < row.length; column++) insert.setObject(column + 1, row[column]);
                    insert.executeUpdate();
                }
            }
            database.commit();
            Function.create(database, "java_hash", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    if (value_text(0) == null) throw new SQLException("no text");
                    result(value_text(0).hashCode() ^ Arrays.hashCode(value_blob(1)));
                }
            });
            Collation.create(database, "backwards", new Collation() {
                @Override
                protected int xCompare(String left, String right) {
                    return new StringBuilder(left).reverse().compareTo(new StringBuilder(right).reverse());
                }
            });
            show(database, "select sum(weight) from t");
            show(database, "select sum(java_hash(name, data)) from t");
            show(database, "select name from t order by name collate backwards limit 3 offset 5000");
            show(database, "select java_hash(null, null)");
            show(database, "select missing from t");
            show(database, "pragma integrity_check");
        }
    }
}
